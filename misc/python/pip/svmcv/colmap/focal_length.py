"""How far the database's focal lengths are off, which scales every angle that is found with them.

A *correction* is log(true focal length / the database's).
"""

import math
from collections.abc import Sequence

import numpy as np

from .cameras import Array

STEP = 0.025
CORRECTIONS = np.arange(math.log(1 / 4), math.log(8), STEP)  # from an action camera to a long lens
# A minimum counts if a focal length a quarter off parts the singular values by 0.5% more.
CLEAR_STEPS = 9
CLEAR_RISE = 0.005
MIN_CORRECTIONS = 3  # the fewest with a median that one bad pair cannot move
PRIOR_SPREAD = 0.2  # of a prior that no pair tests: EXIF knows nothing of a close focus
LEAST_ERROR = 0.05  # covers an unknown principal point and mild distortion


def estimate_correction(F: Array, matrix1: Array, matrix2: Array) -> float | None:
    """Finds the common factor at which K2' F K1 is essential, with two equal singular values.

    This is the self-calibration of Mendonca and Cipolla (CVPR 1999). A camera that only shifts, or
    circles the point that it looks at, fixes no factor.
    """
    scales = np.exp(np.outer(CORRECTIONS, [1, 1, 0]))
    E = scales[:, :, None] * (matrix2.T @ F @ matrix1) * scales[:, None, :]
    gram = E @ E.transpose(0, 2, 1)
    # (s1^2 - s2^2) / (s1^2 + s2^2), since the third singular value is 0.
    gap = np.sqrt(abs(2 * (gram**2).sum((1, 2)) / (E**2).sum((1, 2)) ** 2 - 1))
    best = int(gap.argmin())
    if not CLEAR_STEPS <= best < len(gap) - CLEAR_STEPS:
        return None
    rise = min(gap[best - CLEAR_STEPS], gap[best + CLEAR_STEPS]) - gap[best]
    return float(CORRECTIONS[best]) if rise > CLEAR_RISE else None


class FocalError:
    """Bounds a focal length's relative error, by the corrections that many pairs found."""

    def __init__(self, corrections: Sequence[float | None], has_prior: bool) -> None:
        self._has_prior = has_prior
        self._median, self._spread = 0.0, PRIOR_SPREAD if has_prior else math.inf
        found = np.array([each for each in corrections if each is not None])
        # Where most pairs fix none, the few that seem to are noise.
        if len(found) >= max(MIN_CORRECTIONS, len(corrections) / 2):
            self._median = float(np.median(found))
            self._spread = float(np.median(abs(found - self._median)))

    def of_pair(self, correction: float | None) -> float:
        """A pair's rotation comes from its prior, or else from its own correction."""
        used = 0 if self._has_prior or correction is None else correction
        return LEAST_ERROR + math.expm1(abs(used - self._median) + self._spread)
