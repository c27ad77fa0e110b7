"""What cv2.svmcv and the package svmcv both do."""

import pickle
import re
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from svmcv_support import SIZE, Malformed, Scene, fields, images, svmcv, warp


def settings(matcher):
    return matcher.getMethod(), matcher.getThreshold(), matcher.getMaxSheets()


def lets_others_run(call):
    """With switching off, this thread runs before the worker ends only if the call lets it."""
    events = []

    def work():
        for _ in range(2000):
            if not events:
                call()
        events.append("worker")

    worker = threading.Thread(target=work)
    worker.start()
    events.append("main")
    worker.join()
    return events == ["main", "worker"]


class Version(unittest.TestCase):
    def test_it_is_that_of_the_header(self):
        header = Path(__file__).resolve().parents[3] / "include/opencv2/svmcv.hpp"
        numbers = re.findall(r"#define SVMCV_VERSION_\w+ (\d+)", header.read_text())
        self.assertEqual(svmcv.__version__, ".".join(numbers))


class Filtering(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.filter = svmcv.CorrespondenceViewFilter.create()

    def test_keeps_the_right_matches(self):
        for seed in range(5):
            scene = Scene(seed)
            views, mask = svmcv.findCorrespondenceViews(scene.src, scene.dst)
            self.assertEqual((mask.shape, mask.dtype), ((600, 1), np.uint8))
            self.assertGreater(scene.f1(np.flatnonzero(mask)), 0.98)
            self.assertEqual(views.getNumSheets(), 1)
            self.assertGreater(views.getSignificance(), 3)
            assert_array_equal(self.filter.filter(scene.src, scene.dst)[1], mask)

    def test_takes_arguments_by_name_and_fills_a_given_mask(self):
        given = np.full((600, 1), 7, np.uint8)
        views, mask = svmcv.findCorrespondenceViews(
            dstPoints=self.scene.dst,
            srcPoints=self.scene.src,
            method=svmcv.METHOD_GLOBAL,
            threshold=20.0,
            mask=given,
        )
        self.assertIs(mask, given)
        self.assertEqual((views.getThreshold(), views.getSignificance()), (20, 0))
        self.assertGreater(self.scene.f1(np.flatnonzero(mask)), 0.9)

    def test_every_layout_gives_the_same_mask(self):
        src, dst = self.scene.src.round(), self.scene.dst.round()
        expected = svmcv.findCorrespondenceViews(src, dst)[1]
        layouts = {
            "N x 1 x 2": lambda p: p[:, None],
            "1 x N x 2": lambda p: p[None],
            "float64": lambda p: p.astype(np.float64),
            "int32": lambda p: p.astype(np.int32),
            "int16": lambda p: p.astype(np.int16),
            "homogeneous": lambda p: 2 * np.c_[p, np.ones(len(p))],
            "a board with Z = 0": lambda p: np.c_[p, np.zeros(len(p))],
            "columns of a wider array": lambda p: np.hstack([p, p])[:, 2:],
            "every other row": lambda p: p.repeat(2, axis=0)[::2],
            "column-major": np.asfortranarray,
        }
        for name, layout in layouts.items():
            with self.subTest(name):
                mask = svmcv.findCorrespondenceViews(layout(src), layout(dst))[1]
                assert_array_equal(mask, expected)

    def test_poor_data_gives_empty_views_and_zeros(self):
        unrelated = Scene(2).src
        for count in (1, svmcv.MIN_MATCHES - 1, 600):
            views, mask = svmcv.findCorrespondenceViews(self.scene.src[:count], unrelated[:count])
            self.assertTrue(views.empty())
            assert_array_equal(mask, np.zeros((count, 1)))

    def test_malformed_calls_raise_and_name_the_fault(self):
        src, dst = self.scene.src, self.scene.dst
        with self.assertRaisesRegex(Malformed, r"(?s)50.*49"):
            svmcv.findCorrespondenceViews(src[:50], dst[:49])
        with self.assertRaisesRegex(Malformed, "srcPoints"):
            svmcv.findCorrespondenceViews(np.zeros((48, 64), np.uint8), dst)
        with self.assertRaisesRegex(Malformed, "method"):
            svmcv.findCorrespondenceViews(src, dst, cv2.RANSAC)
        with self.assertRaisesRegex(Malformed, "threshold"):
            self.filter.setThreshold(float("nan"))
        with self.assertRaisesRegex(Malformed, "trainIdx"):
            self.filter.filterMatches(*self.scene.keypoints(), [cv2.DMatch(0, 600, 1)])

    def test_bytes_are_points_too(self):
        src, dst = (np.uint8(abs(p) / 3) for p in (self.scene.src, self.scene.dst))
        self.assertGreater(self.scene.f1(np.flatnonzero(self.filter.filter(src, dst)[1])), 0.97)

    def test_input_of_another_meaning_raises_and_names_the_cause(self):
        src, dst, rng = self.scene.src, self.scene.dst, self.scene.rng
        third = rng.uniform(0.8, 1, (600, 1))
        for rows in (np.c_[dst, third], np.c_[dst * third, third]):
            with self.assertRaisesRegex(Malformed, "dstPoints.*homogeneous.*confidence"):
                self.filter.filter(src, rows)
        rays = rng.normal(size=(600, 3))
        with self.assertRaisesRegex(Malformed, "srcPoints.*360"):
            self.filter.filter(rays / np.linalg.norm(rays, axis=1, keepdims=True), dst)
        matches = [cv2.DMatch(i, i, i % 2, 0) for i in range(600)]
        with self.assertRaisesRegex(Malformed, "imgIdx"):
            self.filter.filterMatches(*self.scene.keypoints(), matches)
        with self.assertRaisesRegex(Malformed, "imgIdx"):
            self.filter.filterKnnMatches(*self.scene.keypoints(), [[m] for m in matches])

    def test_kept_matches_come_unchanged_and_in_order(self):
        matches = self.scene.matches()
        views, inliers = self.filter.filterMatches(*self.scene.keypoints(), matches)
        kept = np.flatnonzero(views.getLabels())
        self.assertGreater(self.scene.f1(kept), 0.98)
        self.assertEqual(fields(inliers), fields(matches[i] for i in kept))

    def test_knn_rows_of_any_length_work_and_a_later_neighbour_can_win(self):
        rows = [[match] for match in self.scene.matches()]
        for i in range(0, 600, 5):
            rows[i].insert(0, cv2.DMatch(i, (i + 300) % 600, 0))
        rows.insert(0, [])
        views, inliers = self.filter.filterKnnMatches(*self.scene.keypoints(), rows)
        self.assertEqual(len(views.getLabels()), 720)
        self.assertGreater(self.scene.f1([m.trainIdx for m in inliers]), 0.98)

    def test_match_pairs_binary_and_float_descriptors(self):
        keypoints1, keypoints2 = self.scene.keypoints()
        binary = self.scene.descriptors()
        for first, second in (binary, np.unpackbits(binary, axis=2).astype(np.float32)):
            views, matches = self.filter.match(keypoints1, first, keypoints2, second)
            self.assertGreater(self.scene.f1([m.trainIdx for m in matches]), 0.98)
            self.assertGreater(np.mean([m.queryIdx == m.trainIdx for m in matches]), 0.99)
            self.assertEqual(len(views.getLabels()), len(matches))

    def test_an_image_without_features_matches_nothing(self):
        keypoints, descriptors = self.scene.keypoints()[0], self.scene.descriptors()[0]
        views, matches = self.filter.match(keypoints, descriptors, (), None)
        self.assertEqual((views.empty(), matches), (True, ()))

    def test_rigid_method_gives_the_epipolar_geometry(self):
        x, y = self.scene.src.T
        disparity = 30 + 20 * np.sin(x / 90) * np.cos(y / 70)
        dst = np.where(self.scene.right[:, None], np.c_[x + disparity, y], self.scene.dst)
        views, _ = svmcv.findCorrespondenceViews(self.scene.src, dst, svmcv.METHOD_RIGID)
        matrix = views.getFundamentalMat()
        assert_allclose(matrix / matrix[2, 1], [[0, 0, 0], [0, 0, -1], [0, 1, 0]], atol=0.05)

    def test_settings_are_kept_and_pickle(self):
        matcher = svmcv.CorrespondenceViewFilter_create(svmcv.METHOD_GLOBAL, 4.0)
        self.assertEqual(settings(matcher), (svmcv.METHOD_GLOBAL, 4, 0))
        matcher.setMethod(svmcv.METHOD_RIGID)
        matcher.setThreshold(0.1)
        matcher.setMaxSheets(3)
        self.assertEqual(
            settings(pickle.loads(pickle.dumps(matcher))), (svmcv.METHOD_RIGID, 0.1, 3)
        )

    def test_threads_sharing_a_filter_get_the_serial_results(self):
        def mask_of(scene):
            return self.filter.filter(scene.src, scene.dst)[1]

        scenes = [Scene(seed) for seed in range(16)]
        with ThreadPoolExecutor(8) as pool:
            assert_array_equal(list(pool.map(mask_of, scenes)), list(map(mask_of, scenes)))

    def test_calls_release_the_gil(self):
        src, dst, camera = self.scene.src, self.scene.dst, np.diag([500.0, 500, 1])
        features = self.scene.keypoints()[0], self.scene.descriptors()[0]
        index, views = svmcv.FeatureIndex.create(*features), self.filter.filter(src, dst)[0]
        detector = svmcv.ChannelFeatures.create()
        calls = {
            "filter": partial(self.filter.filter, src, dst),
            "findRelativePose": partial(svmcv.findRelativePose, src, dst, *[camera, None] * 2),
            "FeatureIndex": partial(svmcv.FeatureIndex.create, *features),
            "match": partial(self.filter.match, *features, *features),
            "match of indexes": partial(self.filter.match, index, index),
            "align": partial(self.filter.align, *images(), views),
            "matchImages": partial(svmcv.matchImages, *images()),
            "ChannelFeatures": partial(detector.detectAndCompute, images()[0], None),
            "computeDeviations": partial(views.computeDeviations, src),
            "refine": views.refine,
            "buildMap": partial(views.buildMap, SIZE),
        }
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        for name, call in calls.items():
            self.assertTrue(lets_others_run(call), name)


class Views(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.views, self.mask = svmcv.findCorrespondenceViews(self.scene.src, self.scene.dst)
        self.inside = np.mgrid[100:540:40, 100:380:40].T.reshape(-1, 1, 2).astype(np.float32)

    def assert_same_answers(self, views):
        assert_array_equal(views.getLabels(), self.views.getLabels())
        assert_array_equal(views.transform(self.inside)[0], self.views.transform(self.inside)[0])

    def test_labels_and_residuals_agree_with_the_mask(self):
        labels = self.views.getLabels()
        residuals = self.views.computeResiduals(self.scene.src, self.scene.dst)
        self.assertEqual((labels.dtype, residuals.dtype), (np.int32, np.float32))
        assert_array_equal(labels, self.mask)
        self.assertLessEqual(residuals[self.mask == 1].max(), self.views.getThreshold())
        self.assertGreater(np.median(residuals[self.mask == 0]), 50)
        self.assertIsNone(self.views.getFundamentalMat())

    def test_points_map_there_and_back(self):
        refined = self.views.refine()
        mapped, valid = refined.transform(self.inside)
        assert_allclose(mapped, warp(self.inside), atol=1)
        assert_array_equal(valid, np.ones((len(self.inside), 1)))
        assert_allclose(refined.inverse().transform(mapped)[0], self.inside, atol=1)
        self.assertEqual(refined.transform(np.float32([[5000, 5000]]))[1], 0)
        self.assertEqual(refined.transform(self.inside.astype(np.float64))[0].dtype, np.float64)

    def test_the_map_is_the_transform_of_each_pixel(self):
        pixels, valid = self.views.buildMap(SIZE)
        self.assertEqual((pixels.shape, valid.shape), ((480, 640, 2), (480, 640)))
        x, y = self.inside.astype(int).reshape(-1, 2).T
        assert_allclose(pixels[y, x], self.views.transform(self.inside)[0][:, 0], atol=0.25)
        self.assertTrue(valid[y, x].all())

    def test_the_map_of_an_area_starts_at_its_corner(self):
        given = np.zeros((200, 300, 2), np.float32)
        pixels, valid = self.views.buildMap((-50, 120, 300, 200), given)
        self.assertIs(pixels, given)
        expected = self.views.transform(np.float32([[-50, 120], [249, 319]]))[0][:, 0]
        assert_allclose(pixels[[0, -1], [0, -1]], expected, atol=0.1)
        self.assertEqual((valid.shape, valid[-1, -1]), ((200, 300), 1))
        assert_array_equal(self.views.buildMap(area=(-50, 120, 300, 200))[0], pixels)
        self.assertEqual(self.views.buildMap(size=(30, 20), map=given)[0].shape, (20, 30, 2))

    def test_a_seamless_map_joins_the_sheets_without_a_fold(self):
        src = self.scene.src
        views, _ = svmcv.findCorrespondenceViews(src, src + np.where(src[:, :1] < 320, 0, (0, 60)))
        self.assertEqual(views.getNumSheets(), 2)
        seamless = views.refine(svmcv.REFINE_SEAMLESS)
        assert_array_equal(seamless.getLabels(), views.getLabels())
        pixels = seamless.buildMap(SIZE)[0]
        assert_allclose(pixels[240, [100, 540]], [[100, 240], [540, 300]], atol=1)
        down, across = np.gradient(pixels, axis=(0, 1))
        self.assertGreater(np.linalg.det(np.stack([across, down], axis=2)).min(), 0)
        self.assertLess(abs(across).max(), 15)
        with self.assertRaisesRegex(Malformed, "mode"):
            views.refine(2)

    def test_the_points_are_the_kept_matches(self):
        kept = self.mask[:, 0] == 1
        for points, given in zip(
            self.views.getPoints(), (self.scene.src, self.scene.dst), strict=True
        ):
            self.assertEqual(points.dtype, np.float64)
            assert_allclose(points, given[kept, None], atol=1e-3)

    def test_each_object_is_a_sheet_with_an_outline(self):
        left = self.scene.src[:, :1] < 400
        dst = self.scene.src + np.where(left, (10, 0), (-80, 150))
        views, _ = svmcv.findCorrespondenceViews(self.scene.src, dst)
        assert_array_equal(views.getLabels(), np.where(left, 1, 2))
        hull = cv2.convexHull(self.scene.src[~left[:, 0]])
        outline = views.getSheet(2).getOutline()
        self.assertAlmostEqual(cv2.contourArea(outline), cv2.contourArea(hull), delta=1)
        with self.assertRaisesRegex(Malformed, "label"):
            views.getSheet(3)

    def test_pickled_views_answer_alike(self):
        self.assert_same_answers(pickle.loads(pickle.dumps(self.views)))
        self.views.clear()
        for empty in (self.views, svmcv.CorrespondenceViews.create()):
            self.assertTrue(pickle.loads(pickle.dumps(empty)).empty())
