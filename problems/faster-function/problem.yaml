# To speed up a function of your own: put it in seed.ts, describe its inputs in inputs.ts, and rewrite the description.
name: faster-function
description: |
  Make the function clashes(bookings) faster, without changing what it returns.

  A booking is [start, end], two integers with start < end. It takes up the time from start until just before end, so a
  booking that starts when another ends does not clash with it. The function returns an array with one number for each
  booking, in the order given: how many of the other bookings it clashes with. Bookings come in no order and may repeat.
  Times may be negative, and may not fit in 32 bits.

  The program must first pass tests that it cannot see: known answers, and random inputs on which it must agree with the
  original. If one fails, you are shown the smallest failing input that could be found. It is then timed against the
  original on new inputs of about 1,500 bookings, whose answers are checked too. The score is the speed-up: 1 is as fast
  as the original, and 10 is ten times as fast. No input comes twice, so a cache gains nothing. It is also timed on
  about 120 bookings and on 3 to 10, and is invalid if it is clearly slower than the original on either.

  A better algorithm gains most. After that, look at what is allocated in the inner loops and at how numbers are stored
  and sorted. The code runs on V8, without WebAssembly or threads.
unit: × speed-up
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
timed: true
