/** The full convolution of two lists of one length, by FFT. Entries near 1 give a relative error of about 1e-15. */
export function convolve(a: Float64Array, b: Float64Array): Float64Array {
  const length = 2 * a.length - 1;
  const size = 2 ** Math.ceil(Math.log2(length));
  const re = new Float64Array(size);
  const im = new Float64Array(size);
  re.set(a);
  im.set(b);

  // The imaginary part of (a + ib)^2 is 2ab, so one transform each way is enough.
  const transform = fourier(size);
  transform(re, im);
  for (let k = 0; k < size; k++) {
    const x = re[k]!;
    re[k] = x * x - im[k]! * im[k]!;
    im[k]! *= 2 * x;
  }
  // With its two parts swapped, the transform is its own inverse, up to the factor `size`.
  transform(im, re);
  return im.subarray(0, length).map((value) => value / (2 * size));
}

/** An in-place transform for a power of two. Roots are computed singly, since a recurrence would gather error. */
function fourier(size: number): (re: Float64Array, im: Float64Array) => void {
  const cos = new Float64Array(size >> 1).map((_, k) => Math.cos((2 * Math.PI * k) / size));
  const sin = new Float64Array(size >> 1).map((_, k) => Math.sin((2 * Math.PI * k) / size));
  return (re, im) => {
    reverseBits(re);
    reverseBits(im);
    for (let half = 1; half < size; half *= 2) {
      const stride = size / (2 * half);
      for (let start = 0; start < size; start += 2 * half) {
        for (let low = start, root = 0; low < start + half; low++, root += stride) {
          const high = low + half;
          const x = re[high]! * cos[root]! - im[high]! * sin[root]!;
          const y = re[high]! * sin[root]! + im[high]! * cos[root]!;
          re[high] = re[low]! - x;
          im[high] = im[low]! - y;
          re[low]! += x;
          im[low]! += y;
        }
      }
    }
  };
}

/** Moves each entry to the index whose bits are those of its own, reversed. */
function reverseBits(values: Float64Array): void {
  for (let index = 1, mirror = 0; index < values.length; index++) {
    let bit = values.length >> 1;
    for (; mirror & bit; bit >>= 1) mirror ^= bit;
    mirror ^= bit;
    if (index < mirror) [values[index], values[mirror]] = [values[mirror]!, values[index]!];
  }
}
