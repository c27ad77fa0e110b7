"""Finds the pairs that stronger pairs contradict, as those of a repeated facade are.

Pairs enter the view graph strongest first, as in Kruskal's maximum spanning tree. One that links
two parts of the graph has nothing against it, so the check never splits a collection. Any other
closes loops, which must be consistent:

- In a triangle, a match's two keypoints must lead to the same keypoint of the third image. This
  needs no calibration, and sees a shift by one window, which leaves the rotation right.
- Unless the triangles are clear, the rotations around the most certain loop must add up to none.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .cameras import Array
from .rotations import angle_of
from .two_view import Matches

# Each image keeps so many pairs as evidence, its strongest, which bounds time and memory.
MAX_DEGREE = 12
MAX_TRIANGLES = 4
MAX_VISITED = 2000  # images, in the search for a loop
# Keypoints that must lead into third images before those decide.
MIN_VOTES = 10
# A right pair's votes conflict by chance, and where a place has a keypoint for each of two angles,
# but less often than this.
CONFLICT_SHARE = 0.2

# Errors of right rotations: a strong pair's, and that of the weak one which closes a loop.
LINK_ERROR = math.radians(0.5)
LOOP_ERROR = math.radians(5)


@dataclass(frozen=True)
class Edge:
    pair: tuple[int, int]
    rotations: (
        Array  # K x 3 x 3, from its first image to its second: all that fit, the likeliest first
    )
    focal_error: float  # relative


@dataclass(frozen=True)
class _Link:
    rank: int
    rotation: Array
    error: float  # a bound on the rotation's, in radians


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
        rotation, error = _rotation_and_error(edge)
        root_i, root_j = self._root(i), self._root(j)
        if root_i == root_j:
            agreeing, conflicting = self._vote(i, j)
            votes = agreeing + conflicting
            if votes >= MIN_VOTES and conflicting > agreeing:
                return False
            is_confirmed = votes >= MIN_VOTES and conflicting <= CONFLICT_SHARE * votes
            has_room = min(len(self._links[i]), len(self._links[j])) < MAX_DEGREE
            if (has_room or not is_confirmed) and not self._closes_loop(i, j, rotation, error):
                if not is_confirmed:
                    return False
                error = math.inf  # right matches, with a wrong pose
            if not has_room:
                return True
        self._parents[root_i] = root_j
        self._links[i][j] = _Link(self._rank, rotation, error)
        self._links[j][i] = _Link(self._rank, rotation.T, error)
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

    def _follow(self, source: int, target: int, keypoints: Matches) -> NDArray[np.intp]:
        """Returns the match in the target of each keypoint of the source, or -1."""
        matches = self._read_inliers((min(source, target), max(source, target)))
        here, there = matches.T if source < target else matches.T[::-1]
        table = np.full(max(here.max(), keypoints.max()) + 1, -1)
        table[here] = there
        return table[keypoints]

    def _closes_loop(self, i: int, j: int, rotation: Array, error: float) -> bool:
        """Compares the rotation with that along the path of least error (Dijkstra).

        Errors add up, not their squares: a wrong focal length scales every angle alike.
        """
        rotations: dict[int, Array] = {}  # from i
        queue = [(error + LOOP_ERROR, i, i)]
        while queue and len(rotations) < MAX_VISITED:
            bound, image, before = heapq.heappop(queue)
            if bound >= math.pi:
                break
            if image in rotations:
                continue
            rotations[image] = (
                np.eye(3) if image == i else self._links[before][image].rotation @ rotations[before]
            )
            if image == j:
                return angle_of(rotation.T @ rotations[j]) <= bound
            for other, link in self._links[image].items():
                if other not in rotations:
                    heapq.heappush(queue, (bound + link.error, other, image))
        return True


def _rotation_and_error(edge: Edge) -> tuple[Array, float]:
    if not len(edge.rotations) or math.isinf(edge.focal_error):
        return np.eye(3), math.inf
    rotation, *others = edge.rotations
    doubt = max((angle_of(rotation.T @ other) for other in others), default=0)
    return rotation, LINK_ERROR + edge.focal_error * angle_of(rotation) + doubt
