name: bin-packing
description: |
  Online bin packing. Items arrive one at a time, and each goes into a bin at once and for good. All bins have the same
  capacity. Nobody says what comes next, or how many items there will be. Use as few bins as you can.

  The evaluator calls `start(capacity)` before each instance, then `place(item)` for each item. `place` returns the
  index of a bin with room for the item; the count of bins so far opens a new one.

  You write `priority(item, space, capacity, alike, alikeAfter)`, and any state and helpers that it needs. For each item,
  `place` asks it once about every amount of free space that the item fits in, roomiest first, and takes the highest
  answer; a tie goes to the oldest bin. `alike` bins have that much space, and `alikeAfter` have as much as the item would
  leave (0 if it fills the bin). The seed is best fit: it takes the bin that will have the least space left.

  `priority` is not limited to a formula of its arguments:
  - It may read `groups`, which lists all the bins by their free space (`bins.length` of them have `space` free), and
    `arrivals`, this instance's items so far, ending with the current one. It must change neither.
  - Variables that you declare in the block last from item to item, and from one instance to the next.
  - The first question about each item is always about the empty bin, where `space === capacity`. That is the moment to
    update your state or to plan the choice. If `arrivals.length === 1` too, a new instance has begun.

  The score is the bins used beyond the lower bound (total size over capacity, rounded up), as a percentage of that
  bound, over all instances together. Lower is better. Unless the feedback says otherwise, the capacity is 150, sizes
  are whole numbers drawn evenly from 20 to 100, and an instance has from about a hundred to a thousand items. Short and
  long instances both count: space that is kept for an item that never comes is wasted.

  The best programs are scored again on instances that the search never sees, so look for a rule that holds in general.
  Those have four times as many items, about 16,000 in all, under the same time limit. So use at most a fifth of the
  limit here.
unit: '% excess bins'
direction: minimize
limits: { seconds: 10, memoryMb: 128 }
noisy: false

# These shape the generated instances. To score on your own instead, put them in data/: OR-Library text files, or JSON
# such as [{ "capacity": 150, "items": [42, 69, 67] }]. Files under data/test/ are held out.
params:
  distribution: uniform # sizes 20 to 100 in bins of 150; or weibull: scale 45 and shape 3, in bins of 100
  lengths: [120, 120, 120, 120, 120, 120, 120, 120, 250, 250, 250, 250, 500, 500, 1000] # items in each instance
  testFactor: 4 # the test split has this many instances for each one above

records:
  - { score: 5.3, by: FunSearch, on: OR-Library OR1, source: &funsearch 'https://github.com/google-deepmind/funsearch' }
  - { score: 4.19, by: FunSearch, on: OR-Library OR2, source: *funsearch }
  - { score: 3.11, by: FunSearch, on: OR-Library OR3, source: *funsearch }
  - { score: 2.47, by: FunSearch, on: OR-Library OR4, source: *funsearch }
  - { score: 0.68, by: FunSearch, on: Weibull 5k, source: *funsearch }
