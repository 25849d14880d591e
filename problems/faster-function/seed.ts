type Booking = [start: number, end: number];

// EVOLVE-BLOCK-START
/** For each booking, the number of other bookings that share some time with it. */
export function clashes(bookings: Booking[]): number[] {
  return bookings.map((booking, index) => {
    let count = 0;
    for (let other = 0; other < bookings.length; other++) {
      if (other !== index && bookings[other]![0] < booking[1] && booking[0] < bookings[other]![1]) count++;
    }
    return count;
  });
}
// EVOLVE-BLOCK-END
