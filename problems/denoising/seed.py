import numpy as np
from numpy.typing import NDArray


# EVOLVE-BLOCK-START
def denoise(samples: NDArray[np.float64], noise: float) -> NDArray[np.float64]:
    """Replaces each sample by a weighted average of its neighbours."""
    width = 1.5
    offsets = np.arange(-20, 21)
    weights = np.exp(-0.5 * (offsets / width) ** 2)
    return np.convolve(samples, weights / weights.sum(), mode="same").astype(np.float64)


# EVOLVE-BLOCK-END
