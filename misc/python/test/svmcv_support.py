"""The module under test, cv2.svmcv or the one that SVMCV_MODULE names, and scenes for it."""

import importlib
import os

import cv2
import numpy as np

svmcv = importlib.import_module(os.environ.get("SVMCV_MODULE", "cv2.svmcv"))
IS_PACKAGE = svmcv.__name__ == "svmcv"
Malformed = ValueError if IS_PACKAGE else cv2.error

SIZE = (640, 480)


def warp(points):
    """The true map from image 1 to image 2: a stretch, a translation and a wave."""
    return points * (0.9, 0.85) + (40, 25) + 8 * np.sin(points[..., ::-1] / 120)


class Scene:
    """Matches of which `right` marks those that follow warp(), with 0.3 px of noise."""

    def __init__(self, seed=1, count=600):
        self.rng = np.random.default_rng(seed)
        self.src = self.rng.uniform(0, SIZE, (count, 2)).astype(np.float32)
        self.right = self.rng.random(count) < 0.6
        true = warp(self.src) + self.rng.normal(0, 0.3, (count, 2))
        wrong = self.rng.uniform(0, SIZE, (count, 2))
        self.dst = np.where(self.right[:, None], true, wrong).astype(np.float32)

    def keypoints(self):
        return [
            [cv2.KeyPoint(x, y, 5, 0) for x, y in points.tolist()]
            for points in (self.src, self.dst)
        ]

    def matches(self):
        return [cv2.DMatch(i, i, 3, i / 8) for i in range(len(self.src))]

    def descriptors(self):
        """Binary ones, alike for the right matches and unrelated for the others."""
        first, other = self.rng.integers(0, 256, (2, len(self.src), 32), np.uint8)
        noise = np.packbits(self.rng.random((len(self.src), 256)) < 0.05, axis=1)
        return first, np.where(self.right[:, None], first ^ noise, other)

    def f1(self, kept):
        """`kept` holds the numbers of the kept matches."""
        return 2 * self.right[list(kept)].sum() / (len(kept) + self.right.sum())

    def following(self, true):
        """Targets of which the right ones are `true`, with the same noise."""
        noisy = true.reshape(-1, 2) + self.rng.normal(0, 0.3, self.src.shape)
        return np.where(self.right[:, None], noisy, self.dst)


def fields(matches):
    return [(m.queryIdx, m.trainIdx, m.imgIdx, m.distance) for m in matches]


def images():
    """Two grey images of one texture, related by warp()."""
    noise = np.random.default_rng(1).random((SIZE[1], SIZE[0]), np.float32)
    second = cv2.normalize(cv2.GaussianBlur(noise, None, 2), None, 0, 255, cv2.NORM_MINMAX)
    pixels = warp(np.mgrid[: SIZE[0], : SIZE[1]].T).astype(np.float32)
    first = cv2.remap(second, pixels, None, cv2.INTER_CUBIC)
    return [image.clip(0, 255).round().astype(np.uint8) for image in (first, second)]
