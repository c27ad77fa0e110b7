"""Chooses fewer of a pair's inliers, since the mapper's time grows with their number."""

import numpy as np

from .features import Features, largest_first
from .two_view import Matches

GRID = 8  # cells along the image's longer side


def thin(matches: Matches, first: Features, count: int) -> Matches:
    """Takes a match from each cell of image 1 in turn, the largest feature first.

    Every pair that sees a place then prefers the same features there, which keeps tracks long.
    """
    rank = np.argsort(largest_first(first))[matches[:, 0]]
    x, y = (first.keypoints[matches[:, 0], :2] // (max(first.camera.size) / GRID)).T
    cells = x + (GRID + 1) * y
    order = np.lexsort((rank, cells))
    turn = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    chosen = order[np.lexsort((rank[order], turn))[:count]]
    return matches[np.sort(chosen)]
