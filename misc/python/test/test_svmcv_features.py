"""Images, feature indexes and alignment against ground truth, in both routes."""

import pickle
import unittest

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from svmcv_support import Malformed, Scene, fields, images, svmcv, warp


class Images(unittest.TestCase):
    def assert_follow_the_warp(self, views, pixels):
        first, second = (points.reshape(-1, 2) for points in views.getPoints())
        self.assertGreater(len(first), 200)
        self.assertLess(np.median(np.hypot(*(warp(first) - second).T)), pixels)
        return first

    def test_two_images_give_their_warp_within_the_mask(self):
        self.assert_follow_the_warp(svmcv.matchImages(*images()), 0.2)
        mask = np.zeros((480, 640), np.uint8)
        mask[:, 300:] = 1
        views = svmcv.CorrespondenceViewFilter.create().matchImages(*images(), mask1=mask)
        self.assertGreater(self.assert_follow_the_warp(views, 0.2)[:, 0].min(), 299)
        self.assertRaises(Malformed, svmcv.matchImages, *images(), mask2=mask[1:])

    def test_channel_features_serve_match(self):
        detector = svmcv.ChannelFeatures.create(1500)
        first, second = (detector.detectAndCompute(image, None) for image in images())
        self.assertEqual((first[1].shape, first[1].dtype), ((1500, 128), np.uint8))
        assert_array_equal(detector.compute(images()[0], first[0])[1], first[1])
        views, _ = svmcv.CorrespondenceViewFilter.create().match(*first, *second)
        self.assert_follow_the_warp(views, 1)


class Indexes(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.filter = svmcv.CorrespondenceViewFilter.create()
        self.keypoints, self.descriptors = self.scene.keypoints(), self.scene.descriptors()

    def test_indexes_own_their_data_and_pickle(self):
        indexes = list(map(svmcv.FeatureIndex.create, self.keypoints, self.descriptors))
        (keypoints1, keypoints2), (first, second) = self.keypoints, self.descriptors
        expected = self.filter.match(keypoints1, first, keypoints2, second)[1]
        self.assertGreater(self.scene.f1([m.trainIdx for m in expected]), 0.98)
        first[:] = 0
        for pair in (indexes, pickle.loads(pickle.dumps(indexes))):
            self.assertEqual(fields(self.filter.match(*pair)[1]), fields(expected))

    def test_the_features_and_the_norm_come_back(self):
        keypoints = [cv2.KeyPoint(i, 2.5, 3, 40, i / 8, 2, 7) for i in range(600)]
        index = svmcv.FeatureIndex_create(keypoints, self.descriptors[0], cv2.NORM_HAMMING2)
        index = pickle.loads(pickle.dumps(index))
        self.assertEqual((index.size(), index.getNormType()), (600, cv2.NORM_HAMMING2))
        keypoints, descriptors = index.getFeatures()
        k = keypoints[4]
        self.assertEqual((*k.pt, k.size, k.angle, k.response), (4, 2.5, 3, 40, 0.5))
        assert_array_equal(descriptors, self.descriptors[0])

    def test_a_blank_image_has_an_index_that_matches_nothing(self):
        blank = pickle.loads(pickle.dumps(svmcv.FeatureIndex.create((), None)))
        full = svmcv.FeatureIndex.create(self.keypoints[0], self.descriptors[0])
        views, matches = self.filter.match(blank, full)
        self.assertEqual((blank.size(), views.empty(), matches), (0, True, ()))

    def test_vectors_of_bytes_are_compared_by_their_distance(self):
        first, other = self.scene.rng.exponential(25, (2, 600, 128))
        noisy = first + self.scene.rng.normal(0, 8, first.shape)
        first, second = np.uint8(
            np.clip([first, np.where(self.scene.right[:, None], noisy, other)], 0, 255)
        )
        matches = self.filter.match(self.keypoints[0], first, self.keypoints[1], second)[1]
        self.assertGreater(self.scene.f1([m.trainIdx for m in matches]), 0.98)
        true = [cv2.norm(first[m.queryIdx], second[m.trainIdx]) for m in matches]
        assert_allclose([m.distance for m in matches], true, rtol=1e-4)

    def test_malformed_calls_raise(self):
        keypoints, descriptors = self.keypoints[0], self.descriptors[0]
        with self.assertRaisesRegex(Malformed, "descriptors.*599.*600"):
            svmcv.FeatureIndex.create(keypoints, descriptors[1:])
        with self.assertRaisesRegex(Malformed, "normType"):
            svmcv.FeatureIndex.create(keypoints, descriptors, cv2.NORM_INF)
        bits, vectors = (
            svmcv.FeatureIndex.create(keypoints, descriptors, norm)
            for norm in (cv2.NORM_HAMMING, cv2.NORM_L2)
        )
        with self.assertRaisesRegex(Malformed, "(?i)norm"):
            self.filter.match(bits, vectors)
        with self.assertRaisesRegex((Malformed, TypeError), "index2"):
            self.filter.match(bits, None)


class Alignment(unittest.TestCase):
    def setUp(self):
        scene = Scene()
        self.filter = svmcv.CorrespondenceViewFilter.create()
        self.views = self.filter.filter(scene.src.round(), scene.dst.round())[0]
        self.images = images()

    def error(self, views):
        points1, points2 = views.getPoints()
        return np.median(np.linalg.norm(warp(points1) - points2, axis=2))

    def test_any_kind_of_image_moves_the_matches_to_the_truth(self):
        self.assertGreater(self.error(self.views), 0.5)
        kinds = {
            "grey": lambda image: image,
            "colour": lambda image: np.dstack([image] * 3),
            "12 bits in 16": lambda image: image.astype(np.uint16) * 16,
            "float32": lambda image: image.astype(np.float32) / 255,
            "float64": lambda image: image / 255,
            "column-major": np.asfortranarray,
        }
        for name, kind in kinds.items():
            with self.subTest(name):
                aligned = self.filter.align(*map(kind, self.images), self.views)
                self.assertGreaterEqual(len(aligned.getPoints()[0]), 340)
                self.assertLess(self.error(aligned), 0.1)

    def test_blank_tiny_and_other_images_leave_the_matches(self):
        first = self.images[0]
        for second in (np.zeros_like(first), first[:3, :3], first[::-1]):
            aligned = self.filter.align(first, second, self.views)
            assert_allclose(aligned.getPoints(), self.views.getPoints(), atol=1e-3)

    def test_masks_keep_pixels_out(self):
        mask = np.zeros(self.images[0].shape, np.uint8)
        mask[:, :100] = 255
        matches = len(self.views.getPoints()[0])
        aligned = self.filter.align(*self.images, self.views, mask1=mask)
        self.assertGreater(len(aligned.getPoints()[0]), matches)
        self.assertLess(aligned.getPoints()[0].reshape(-1, 2)[matches:, 0].max(), 100)
        with self.assertRaisesRegex(Malformed, "mask2 is 5 x"):
            self.filter.align(*self.images, self.views, None, mask[:5])

    def test_bands_first_is_refused_by_name(self):
        for bands, width in ((1, 300), (3, 300), (3, 600)):
            with self.assertRaisesRegex(Malformed, "bands, height, width"):
                self.filter.align(np.zeros((bands, 200, width)), self.images[1], self.views)

    def test_malformed_calls_raise(self):
        with self.assertRaisesRegex(Malformed, "image2"):
            self.filter.align(self.images[0], None, self.views)
        with self.assertRaisesRegex(Malformed, "views"):
            self.filter.align(*self.images, None)
