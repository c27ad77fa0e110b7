"""Matrices and poses against ground truth, in both routes."""

import pickle
import unittest

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from svmcv_support import Malformed, Scene, images, svmcv, warp

CAMERA1 = np.array([[600, 0, 320], [0, 600, 240], [0, 0, 1.0]])
CAMERA2 = np.array([[520, 0, 300], [0, 525, 250], [0, 0, 1.0]])
LENS2 = np.array([-0.15, 0.03, 0, 0, 0])
CAMERAS = CAMERA1, None, CAMERA2, LENS2
ROTATION_VECTOR = np.array([0.02, 0.12, -0.05])
ROTATION = cv2.Rodrigues(ROTATION_VECTOR)[0]
TRANSLATION = np.array([[-0.96], [0], [0.28]])
CORNERS = np.array([[[0, 0], [640, 0], [640, 480], [0, 480]]], np.float64)
MATRICES = {
    svmcv.METHOD_HOMOGRAPHY: np.array([[0.9, 0.1, 20], [-0.05, 1.1, 10], [2e-4, -1e-4, 1]]),
    svmcv.METHOD_AFFINE: np.array([[0.9, 0.2, 20], [-0.05, 1.1, 10], [0, 0, 1]]),
    svmcv.METHOD_SIMILARITY: np.array([[0.8, -0.3, 90], [0.3, 0.8, -40], [0, 0, 1]]),
    svmcv.METHOD_EUCLIDEAN: np.array([[0.96, -0.28, 90], [0.28, 0.96, -40], [0, 0, 1]]),
    svmcv.METHOD_TRANSLATION: np.array([[1, 0, 90], [0, 1, -40], [0, 0, 1.0]]),
}


def matrices(views):
    names = "Homography", "FundamentalMat", "EssentialMat", "Rotation", "Translation"
    found = {name: getattr(views, f"get{name}")() for name in names}
    return {name: matrix.tolist() for name, matrix in found.items() if matrix is not None}


class Matrices(unittest.TestCase):
    def test_each_method_finds_its_matrix_and_its_inliers(self):
        scene = Scene()
        for method, true in MATRICES.items():
            with self.subTest(method):
                dst = scene.following(cv2.perspectiveTransform(scene.src[None], true))
                views, mask = svmcv.findCorrespondenceViews(scene.src, dst, method)
                self.assertGreater(scene.f1(np.flatnonzero(mask)), 0.98)
                self.assertEqual(views.getGeometry(), svmcv.GEOMETRY_PLANAR)
                self.assertEqual(list(matrices(views)), ["Homography"])
                found, expected = (
                    cv2.perspectiveTransform(CORNERS, matrix)
                    for matrix in (views.getHomography(), true)
                )
                assert_allclose(found, expected, atol=0.5)

    def test_deviations_cover_the_errors_of_the_views(self):
        scene = Scene()
        views, _ = svmcv.findCorrespondenceViews(scene.src, scene.dst)
        deviations = views.computeDeviations(scene.src)
        self.assertEqual((deviations.shape, deviations.dtype), ((600, 1), np.float32))
        errors = np.linalg.norm(views.transform(scene.src)[0] - warp(scene.src)[:, None], axis=2)
        self.assertGreater(np.mean(errors < 2 * deviations), 0.9)
        self.assertGreater(np.median(errors / deviations), 0.5)
        self.assertIs(views.isAligned(), False)
        aligned = svmcv.CorrespondenceViewFilter.create().align(*images(), views)
        self.assertIs(pickle.loads(pickle.dumps(aligned)).isAligned(), True)

    def test_the_fewest_points_give_the_matrix(self):
        for (method, true), count in zip(MATRICES.items(), (4, 3, 2, 2, 1), strict=True):
            src = CORNERS[:, :count]
            views, _ = svmcv.findCorrespondenceViews(
                src, cv2.perspectiveTransform(src, true), method
            )
            assert_allclose(views.getHomography(), true, rtol=1e-3, atol=1e-9)

    def test_without_geometry_there_is_no_matrix(self):
        scene, unrelated = Scene(), Scene(2).src
        for views, _ in (
            svmcv.findCorrespondenceViews(scene.src, scene.dst),
            svmcv.findCorrespondenceViews(scene.src, unrelated, svmcv.METHOD_HOMOGRAPHY),
            svmcv.findRelativePose(scene.src, unrelated, *CAMERAS),
        ):
            self.assertEqual(views.getGeometry(), svmcv.GEOMETRY_NONE)
            self.assertEqual((matrices(views), views.getPoses()), ({}, ((), ())))


class Poses(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.rays = np.c_[self.scene.src, np.ones(600)] @ np.linalg.inv(CAMERA1).T
        self.hills = 6 + 2 * np.sin(self.rays[:, :1] * 7) * np.cos(self.rays[:, 1:2] * 6)

    def seen(self, depths, translation=TRANSLATION):
        points = self.rays * depths
        pixels = cv2.projectPoints(points, ROTATION_VECTOR, translation, CAMERA2, LENS2)[0]
        return self.scene.src, self.scene.following(pixels)

    def test_depth_gives_the_pose(self):
        views, mask = svmcv.findRelativePose(*self.seen(self.hills), *CAMERAS)
        self.assertEqual(views.getGeometry(), svmcv.GEOMETRY_GENERAL)
        self.assertGreater(self.scene.f1(np.flatnonzero(mask)), 0.98)
        assert_allclose(views.getRotation(), ROTATION, atol=0.005)
        assert_allclose(views.getTranslation(), TRANSLATION, atol=0.02)
        essential = np.cross(TRANSLATION, ROTATION, axis=0)
        assert_allclose(views.getEssentialMat(), essential, atol=0.02)
        assert_allclose(views.inverse().getRotation(), ROTATION.T, atol=0.005)
        self.assertIsNone(views.getHomography())
        rotations, translations = views.getPoses()
        assert_array_equal(rotations, [views.getRotation()])
        assert_array_equal(translations, [views.getTranslation()])

    def test_the_covariance_covers_the_error_of_the_pose(self):
        views, _ = svmcv.findRelativePose(*self.seen(self.hills), *CAMERAS)
        covariance = views.getPoseCovariance()
        self.assertEqual((covariance.shape, covariance.dtype), ((6, 6), np.float64))
        w = cv2.Rodrigues(views.getRotation() @ ROTATION.T)[0]
        errors = np.r_[w, views.getTranslation() - TRANSLATION].ravel()
        self.assertLess(np.max(errors**2 / covariance.diagonal()), 4**2)
        self.assertLess(covariance.trace(), np.radians(1) ** 2)
        assert_array_equal(pickle.loads(pickle.dumps(views)).getPoseCovariance(), covariance)
        self.assertIsNone(svmcv.CorrespondenceViews.create().getPoseCovariance())

    def test_a_plane_gives_its_homography_and_poses(self):
        views, _ = svmcv.findRelativePose(*self.seen(5 / (1 + 0.3 * self.rays[:, :1])), *CAMERAS)
        self.assertEqual(views.getGeometry(), svmcv.GEOMETRY_PLANAR)
        self.assertIsNone(views.getFundamentalMat())
        errors = [
            max(abs(rotation - ROTATION).max(), abs(translation - TRANSLATION).max())
            for rotation, translation in zip(*views.getPoses(), strict=True)
        ]
        self.assertLess(min(errors), 0.03)

    def test_a_rotation_gives_no_translation(self):
        views, _ = svmcv.findRelativePose(*self.seen(self.hills, np.zeros(3)), *CAMERAS)
        self.assertEqual(views.getGeometry(), svmcv.GEOMETRY_ROTATION)
        self.assertEqual(list(matrices(views)), ["Homography", "Rotation"])
        assert_allclose(views.getRotation(), ROTATION, atol=0.001)

    def test_cameras_and_poses_pickle(self):
        points = self.seen(self.hills)
        expected = matrices(svmcv.findRelativePose(*points, *CAMERAS)[0])
        self.assertIn("Translation", expected)
        matcher = svmcv.CorrespondenceViewFilter.create(svmcv.METHOD_RIGID)
        matcher.setCameras(*CAMERAS)
        views = pickle.loads(pickle.dumps(matcher)).filter(*points)[0]
        self.assertEqual(matrices(pickle.loads(pickle.dumps(views))), expected)
        matcher.setCameras(None, None, None, None)
        self.assertEqual(list(matrices(matcher.filter(*points)[0])), ["FundamentalMat"])

    def test_a_bad_camera_raises_and_is_named(self):
        points = self.seen(self.hills)
        for matrix in (np.zeros((3, 3)), CAMERA2 * np.nan, np.eye(4), CAMERA2.T, None):
            with self.assertRaisesRegex(Malformed, "cameraMatrix2"):
                svmcv.findRelativePose(*points, CAMERA1, None, matrix, None)
        with self.assertRaisesRegex(Malformed, "distCoeffs1"):
            svmcv.CorrespondenceViewFilter.create().setCameras(CAMERA1, np.ones(3), CAMERA2, None)
