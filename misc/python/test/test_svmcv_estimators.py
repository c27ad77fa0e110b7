"""The functions with cv2's own signatures, against ground truth and cv2, in both routes."""

import unittest

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from svmcv_support import Malformed, Scene, svmcv

MAPS = {
    "findHomography": np.array([[0.9, 0.1, 20], [-0.05, 1.1, 10], [2e-4, -1e-4, 1]]),
    "estimateAffine2D": np.array([[0.9, 0.2, 20], [-0.05, 1.1, 10], [0, 0, 1]]),
    "estimateAffinePartial2D": np.array([[0.8, -0.3, 90], [0.3, 0.8, -40], [0, 0, 1]]),
}
NAMES = *MAPS, "findFundamentalMat"


def case(name):
    """A scene, its targets for that function, and those without noise or wrong matches."""
    scene = Scene()
    if name in MAPS:
        true = cv2.perspectiveTransform(scene.src[None], MAPS[name])[0]
    else:
        true = scene.src + np.outer(scene.rng.uniform(10, 60, len(scene.src)), (1, 0.2))
    return scene, scene.following(true).astype(np.float32), true


def error(name, matrix, src, true):
    if name in MAPS:
        mapped = cv2.perspectiveTransform(src[None], np.r_[matrix, [[0, 0, 1]]][:3])[0]
        return np.linalg.norm(mapped - true, axis=1)
    lines = cv2.computeCorrespondEpilines(src, 1, matrix)[:, 0]
    return np.abs((lines[:, :2] * true).sum(1) + lines[:, 2])


class Estimators(unittest.TestCase):
    def test_results_are_true_and_have_the_form_of_cv2s(self):
        for name in NAMES:
            with self.subTest(name):
                scene, dst, true = case(name)
                ours, theirs = (
                    getattr(module, name)(scene.src, dst, method=cv2.RANSAC)
                    for module in (svmcv, cv2)
                )
                self.assertEqual(ours[0].shape, theirs[0].shape)
                self.assertEqual([x.dtype for x in ours], [x.dtype for x in theirs])
                self.assertEqual(ours[1].shape, (len(dst), 1))
                self.assertGreater(scene.f1(np.flatnonzero(ours[1])), 0.98)
                self.assertLess(error(name, ours[0], scene.src, true).max(), 0.3)

    def test_every_layout_of_cv2_gives_the_same(self):
        for name in NAMES:
            scene, dst, _ = case(name)
            w = 2.0 ** scene.rng.integers(-2, 3, (len(dst), 1))
            expected = getattr(svmcv, name)(scene.src, dst)
            for layout in (
                lambda p: p[:, None],
                lambda p: p[None],
                cv2.UMat,
                lambda p: p.astype(np.float64),
                lambda p, w=w: np.c_[p * w, w],
                lambda p, w=w: np.c_[p * w, w][:, None],
            ):
                found = getattr(svmcv, name)(layout(scene.src), layout(dst))
                assert_allclose(found[0], expected[0])
                assert_array_equal(found[1], expected[1])

    def test_a_threshold_is_a_bound_in_every_form_of_the_call(self):
        params = cv2.UsacParams()
        params.threshold = 0.4
        mask = np.empty((600, 1), np.uint8)
        forms = {
            "findHomography": [(8, 0.4), (8, 0.4, mask, 10, 0.9), (params,), (params, mask)],
            "findFundamentalMat": [(8, 0.4, 0.9, mask), (8, 0.4, 0.9, 10, mask), (params, mask)],
            "estimateAffine2D": [(mask, 8, 0.4, 10, 0.9, 0), (params,), (params, mask)],
            "estimateAffinePartial2D": [(None, 4, 0.4), (mask, 8, 0.4, 10, 0.9, 0)],
        }
        for name, calls in forms.items():
            scene, dst, _ = case(name)
            matrix, kept = getattr(svmcv, name)(scene.src, dst, ransacReprojThreshold=0.4)
            errors = error(name, matrix, scene.src, dst)[kept.ravel() == 1]
            # A Sampson error shares the distance from the line between the two images.
            self.assertLess(errors.max(), 0.4 if name in MAPS else 0.4 * 1.42)
            self.assertGreater(len(errors), 0.4 * scene.right.sum())
            for arguments in calls:
                with self.subTest((name, len(arguments))):
                    mask[:] = 7
                    assert_array_equal(getattr(svmcv, name)(scene.src, dst, *arguments)[1], kept)
                    if any(argument is mask for argument in arguments):
                        assert_array_equal(mask, kept)

    def test_what_the_matches_do_not_fix_is_none(self):
        for name in NAMES:
            matrix, mask = getattr(svmcv, name)(Scene(1).src, Scene(2).src)
            self.assertIsNone(matrix)
            assert_array_equal(mask, np.zeros((600, 1)))
        scene, dst, _ = case("findHomography")
        matrix, mask = svmcv.findFundamentalMat(scene.src, dst)
        self.assertIsNone(matrix)
        self.assertGreater(scene.f1(np.flatnonzero(mask)), 0.98)

    def test_malformed_points_raise(self):
        for name in NAMES:
            for src in (np.zeros((9, 2)), np.zeros((10, 4)), np.zeros((10, 10, 3))):
                self.assertRaises(Malformed, getattr(svmcv, name), src, np.zeros((10, 2)))

    def test_constants_are_those_of_cv2(self):
        for name in dir(cv2):
            if name in ("RANSAC", "LMEDS", "RHO") or name.startswith(("FM_", "USAC_")):
                self.assertEqual(getattr(svmcv, name), getattr(cv2, name), name)
