"""Poor and unusual data, through each method that seeks a geometry, in both routes."""

import itertools
import pickle
import unittest

import cv2
import numpy as np
from numpy.testing import assert_array_equal
from svmcv_support import SIZE, Scene, svmcv

CAMERA = np.array([[600, 0, 320], [0, 600, 240], [0, 0, 1.0]])
MATRIX_METHODS = svmcv.METHOD_HOMOGRAPHY, svmcv.METHOD_AFFINE, svmcv.METHOD_SIMILARITY
POSE = "findRelativePose"
ENTRIES = (*MATRIX_METHODS, svmcv.METHOD_RIGID, POSE)


def similar(points, degrees=10, scale=1):
    matrix = cv2.getRotationMatrix2D((320, 240), degrees, scale)
    return points @ matrix[:, :2].T + matrix[:, 2]


class Inputs(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.src = self.scene.src.astype(np.float64)
        self.dst = self.scene.following(similar(self.src))

    def masks(self, src, dst, entries=ENTRIES):
        """The mask of each entry, after checking that every answer of its views is finite."""
        masks = {}
        for entry in entries:
            if entry == POSE:
                views, mask = svmcv.findRelativePose(src, dst, CAMERA, None, CAMERA, None)
            else:
                views, mask = svmcv.findCorrespondenceViews(src, dst, entry)
            views = pickle.loads(pickle.dumps(views))
            answers = [views.getHomography(), views.getFundamentalMat(), views.getEssentialMat()]
            answers += [views.getThreshold(), views.getSignificance(), *views.getPoses()]
            answers += [views.computeResiduals(src, dst), views.inverse().transform(dst)[0]]
            answers += [views.refine(svmcv.REFINE_SEAMLESS).buildMap((-9, -9, 40, 30))[0]]
            for answer in answers:
                self.assertTrue(answer is None or np.isfinite(answer).all(), entry)
            self.assertEqual((len(mask), views.empty()), (len(src), not mask.any()), entry)
            masks[entry] = mask[:, 0]
        return masks

    def assert_right(self, src, dst, entries=ENTRIES):
        for entry, mask in self.masks(src, dst, entries).items():
            self.assertGreater(self.scene.f1(np.flatnonzero(mask)), 0.98, entry)

    def test_rows_that_are_not_finite_count_as_absent(self):
        src, dst = self.src.copy(), self.dst.copy()
        src[::7, 0], dst[3::50, 1] = np.nan, -np.inf
        finite = np.isfinite(src + dst).all(axis=1)
        expected = self.masks(src[finite], dst[finite])
        for entry, mask in self.masks(src, dst).items():
            self.assertEqual((mask[~finite].sum(), mask.sum() > 250), (0, True), entry)
            assert_array_equal(mask[finite], expected[entry], str(entry))

    def test_wild_rows_do_no_harm(self):
        wild = np.flatnonzero(~self.scene.right)[:12]
        self.src[wild[:4]], self.dst[wild[2:8]], self.dst[wild[8:]] = 1e9, (-1e9, 1e30), -1
        self.assert_right(self.src, self.dst)

    def test_exact_maps_keep_everything(self):
        stretch = self.src * (0.4, 2)
        for dst, entries in ((self.src, ENTRIES), (self.src + 31, ENTRIES), (stretch, ENTRIES[:2])):
            for entry, mask in self.masks(self.src, dst, entries).items():
                self.assertTrue(mask.all(), entry)

    def test_any_origin_and_unit_work(self):
        for scale, origin in ((1, -5000), (0.02, 1e7), (1 / 320, -1), (12.5, 0)):
            with self.subTest(scale=scale):
                src, dst = self.src * scale + origin, self.dst * scale + origin
                self.assert_right(src, dst, ENTRIES[:-1])

    def test_any_rotation_scale_or_mirror_works(self):
        for degrees, scale in itertools.product((90, 180, 233), (0.25, 1, 4)):
            with self.subTest(degrees=degrees, scale=scale):
                dst = similar(self.dst, degrees, scale)
                self.assert_right(self.src, dst, ENTRIES[:-1])
        mirrors = svmcv.METHOD_HOMOGRAPHY, svmcv.METHOD_AFFINE, svmcv.METHOD_RIGID
        self.assert_right(self.src, self.dst * (1, -1), mirrors)

    def test_few_or_many_matches_work(self):
        for count in (12, 40, 150, 5000):
            scene = Scene(count, count)
            scene.right = np.arange(count) % 5 > 0
            scene.dst = scene.rng.uniform(0, SIZE, (count, 2))
            for entry, mask in self.masks(scene.src, scene.following(similar(scene.src))).items():
                self.assertGreater(scene.f1(np.flatnonzero(mask)), 0.94, (entry, count))

    def test_chance_and_copies_give_nothing(self):
        rng = self.scene.rng
        clumps = rng.uniform(0, SIZE, (2, 8, 2))[:, rng.integers(0, 8, 600)]
        clumps[1] = rng.permutation(clumps[1])
        unrelated = Scene(2).src.astype(np.float64)
        cases = {
            "one": (self.src[:1], self.dst[:1]),
            "even": (self.src, unrelated),
            "clumps": clumps + rng.normal(0, 12, clumps.shape),
            "copies": (self.src[[0] * 50], self.dst[[0] * 50]),
            "copies among chance": [p[np.r_[:100, [0] * 50]] for p in (self.src, unrelated)],
            "one target": (self.src, self.dst[[0] * 600]),
        }
        for name, (src, dst) in cases.items():
            for entry, mask in self.masks(src, dst).items():
                self.assertFalse(mask.any(), (entry, name))

    def test_points_on_a_line_give_finite_answers(self):
        line = self.src[:, :1] * (1, 0.5)
        for src, dst in ((line, similar(line)), (line * (1, 0), line), (self.src, line)):
            self.masks(src, dst)
        mask = self.masks(line, similar(line), [svmcv.METHOD_SIMILARITY])[svmcv.METHOD_SIMILARITY]
        self.assertTrue(mask.all())

    def test_the_seed_of_opencv_changes_nothing_and_the_input_stays(self):
        src, dst = self.src.copy(), self.dst.copy()
        expected = self.masks(src, dst)
        cv2.setRNGSeed(5)
        for entry, mask in self.masks(src, dst).items():
            assert_array_equal(mask, expected[entry])
        assert_array_equal([src, dst], [self.src, self.dst])

    def test_descriptors_of_any_width_and_value_are_safe(self):
        keypoints, matcher = self.scene.keypoints(), svmcv.CorrespondenceViewFilter.create()
        for width, dtype in itertools.product((1, 3, 61, 700), (np.uint8, np.float32)):
            values = (0, 255) if dtype == np.uint8 else (0, 0.3, 3e38, np.nan)
            for value in values:
                rows = np.full((600, width), value, dtype)
                views, matches = matcher.match(
                    *(svmcv.FeatureIndex.create(k, rows) for k in keypoints)
                )
                self.assertEqual((views.empty(), matches), (True, ()), (width, value))
