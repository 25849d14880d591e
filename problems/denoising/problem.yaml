name: denoising
description: |
  Recover a signal from noisy samples, in Python with numpy.

  denoise(samples, noise) is given a float array of evenly spaced samples, and the standard deviation of the
  independent Gaussian noise that was added to each. It returns an array of the same length: its estimate of the clean
  signal. The score is the mean gain in decibels, 10 log10(squared error before / squared error after), so returning
  the samples as they are scores 0.

  The signals are of four kinds, and the function is not told which: flat steps with sudden jumps, sums of a few sine
  waves, narrow peaks on a flat base, and chirps whose pitch keeps rising. Averaging neighbours removes noise, but it
  also blurs jumps and flattens peaks. Better methods find a form in which the signal is a few large numbers and the
  noise is many small ones (Fourier or wavelet coefficients, differences between neighbours), and shrink the small ones.
  No one form suits all four kinds, so it pays to try several, and to choose or blend them by an estimate of their error.

  Only numpy and the standard library can be relied on. The time limit covers all 24 signals, of 1,024 samples each. The
  best program is also scored on signals that the search never sees.
unit: dB gained
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { length: 1024, signalsPerKind: 6 }
noisy: false
