"""Finds the pairs that stronger pairs contradict, as those of a repeated facade are.

Pairs enter the view graph strongest first, as in Kruskal's maximum spanning tree. One that links
two parts of the graph has nothing against it, so the check never splits a collection. Any other
closes loops, which must be consistent:

- In a triangle, a match's two keypoints must lead to the same keypoint of the third image. This
  needs no calibration, and sees a shift by one window, which leaves the rotation right.
- If no triangle decides, the rotations around the most certain loop must add up to none.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .cameras import Array
from .rotations import angle_of
from .two_view import Matches

# Each image keeps so many pairs as evidence, its strongest, which bounds time and memory.
MAX_DEGREE = 12
MAX_TRIANGLES = 4
MAX_VISITED = 2000  # images, in the search for a loop
# Keypoints that must lead into third images before those decide.
MIN_VOTES = 10

# Bounds on the error of a right pair's rotation: a constant, and a share of its angle, which is
# about the relative error of the focal length.
ROTATION_ERROR = math.radians(3)
FOCAL_ERROR_PRIOR = 0.05
FOCAL_ERROR_GUESS = 0.4


@dataclass(frozen=True)
class Edge:
    pair: tuple[int, int]
    rotations: (
        Array  # K x 3 x 3, from its first image to its second: all that fit, the likeliest first
    )
    is_calibrated: bool


@dataclass(frozen=True)
class _Link:
    rank: int
    rotation: Array
    variance: float  # the square of the bound on the rotation's error


class ViewGraph:
    def __init__(self, read_inliers: Callable[[tuple[int, int]], Matches]) -> None:
        self._read_inliers = read_inliers
        self._links: dict[int, dict[int, _Link]] = defaultdict(dict)
        self._parents: dict[int, int] = {}
        self._rank = 0

    def add(self, edge: Edge) -> bool:
        """Returns whether the pair agrees with those before it, which must be the stronger."""
        i, j = edge.pair
        self._rank += 1
        link = _Link(self._rank, *_rotation_and_variance(edge))
        root_i, root_j = self._root(i), self._root(j)
        if root_i == root_j:
            agreeing, conflicting = self._vote(i, j)
            if agreeing + conflicting >= MIN_VOTES:
                if conflicting > agreeing:
                    return False
            elif not self._closes_loop(i, j, link):
                return False
            if min(len(self._links[i]), len(self._links[j])) >= MAX_DEGREE:
                return True
        self._parents[root_i] = root_j
        self._links[i][j] = link
        self._links[j][i] = _Link(link.rank, link.rotation.T, link.variance)
        return True

    def _root(self, image: int) -> int:
        parents = self._parents
        while (parent := parents.get(image, image)) != image:
            parents[image] = parents.get(parent, parent)
            image = parent
        return image

    def _vote(self, i: int, j: int) -> tuple[int, int]:
        """Counts how often a match leads to one keypoint of a third image, and how often to two."""
        of_i, of_j = self._links[i], self._links[j]
        thirds = sorted(of_i.keys() & of_j.keys(), key=lambda k: max(of_i[k].rank, of_j[k].rank))
        matches = self._read_inliers((i, j))
        agreeing = conflicting = 0
        for k in thirds[:MAX_TRIANGLES]:
            from_i, from_j = self._follow(i, k, matches[:, 0]), self._follow(j, k, matches[:, 1])
            both = (from_i >= 0) & (from_j >= 0)
            same = int(np.count_nonzero(both & (from_i == from_j)))
            agreeing += same
            conflicting += int(np.count_nonzero(both)) - same
        return agreeing, conflicting

    def _follow(self, source: int, target: int, keypoints: Matches) -> np.ndarray:
        """Returns the match in the target of each keypoint of the source, or -1."""
        matches = self._read_inliers((min(source, target), max(source, target)))
        here, there = matches.T if source < target else matches.T[::-1]
        table = np.full(max(here.max(), keypoints.max()) + 1, -1)
        table[here] = there
        return table[keypoints]

    def _closes_loop(self, i: int, j: int, link: _Link) -> bool:
        """Compares the rotation with that along the path of least variance (Dijkstra)."""
        rotations: dict[int, Array] = {}  # from i
        queue = [(link.variance, i, i)]
        while queue and len(rotations) < MAX_VISITED:
            variance, image, before = heapq.heappop(queue)
            if variance >= math.pi**2:
                break
            if image in rotations:
                continue
            rotations[image] = (
                np.eye(3) if image == i else self._links[before][image].rotation @ rotations[before]
            )
            if image == j:
                return angle_of(link.rotation.T @ rotations[j]) ** 2 <= variance
            for other, onward in self._links[image].items():
                if other not in rotations:
                    heapq.heappush(queue, (variance + onward.variance, other, image))
        return True


def _rotation_and_variance(edge: Edge) -> tuple[Array, float]:
    if not len(edge.rotations):
        return np.eye(3), math.inf
    rotation, *others = edge.rotations
    doubt = max((angle_of(rotation.T @ other) for other in others), default=0)
    focal_error = FOCAL_ERROR_PRIOR if edge.is_calibrated else FOCAL_ERROR_GUESS
    return rotation, (ROTATION_ERROR + focal_error * angle_of(rotation) + doubt) ** 2
