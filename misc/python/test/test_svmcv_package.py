"""What the package svmcv does beyond cv2.svmcv: more conversions, and living beside any cv2."""

import pickle
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from svmcv_support import IS_PACKAGE, Scene, fields, images, svmcv


@unittest.skipUnless(IS_PACKAGE, "cv2 has its own conversions")
class Package(unittest.TestCase):
    def setUp(self):
        self.scene = Scene()
        self.filter = svmcv.CorrespondenceViewFilter.create()
        self.pairs = np.arange(600).repeat(2).reshape(-1, 2)

    def test_any_numbers_give_the_same_mask(self):
        src, dst = abs(self.scene.src).round(), abs(self.scene.dst).round()
        expected = svmcv.findCorrespondenceViews(src, dst)[1]
        forms = {
            "lists": lambda p: p.tolist(),
            "a batch of one": lambda p: p[None, :, None],
            "tuples": lambda p: tuple(map(tuple, p)),
            "negative strides": lambda p: p[::-1, ::-1].copy()[::-1, ::-1],
            "read-only and unaligned": lambda p: np.frombuffer(
                b"0" + p.tobytes(), np.float32, offset=1
            ).reshape(-1, 2),
        }
        for dtype in ("int64", "uint16", "float16", "longdouble", ">f4"):
            forms[dtype] = lambda p, dtype=dtype: p.astype(dtype)
        for name, form in forms.items():
            with self.subTest(name):
                mask = svmcv.findCorrespondenceViews(form(src), form(dst))[1]
                assert_array_equal(mask, expected)

    def test_lists_keep_their_precision_and_may_mix_numbers(self):
        src = self.scene.src.astype(np.float64) + np.array([612345.000001, 5412345])
        src[-1] = src[-1].round()
        expected = self.filter.filter(src, self.scene.dst)[0]
        for last in (src[-1].tolist(), src[-1], src[-1].astype(int).tolist()):
            views = self.filter.filter([*src[:-1].tolist(), last], self.scene.dst)[0]
            self.assertEqual(pickle.dumps(views), pickle.dumps(expected))
        for rows in ([[1.0, 2.0], [3.0]], [[], [1.0, 2.0]], [[1.0, 2.0], 3.0]):
            # NumPy before 1.24 makes objects of ragged rows, which gives the TypeError.
            with self.assertRaisesRegex((TypeError, ValueError), "srcPoints must be an array"):
                self.filter.filter(rows, rows)

    def test_any_layout_of_an_image_gives_the_same_features(self):
        detector = svmcv.ChannelFeatures.create(200)
        colour = self.scene.rng.uniform(0, 255, (30, 40, 3)).repeat(4, 0).repeat(4, 1)
        layouts = {
            "a crop": lambda a: np.pad(a, [(3, 4), (5, 6), (0, 0)][: a.ndim])[3:-4, 5:-6],
            "every other row": lambda a: a.repeat(2, 0)[::2],
            "every other column": lambda a: a.repeat(2, 1)[:, ::2],
            "upside down": lambda a: a[::-1].copy()[::-1],
            "the last axis reversed": lambda a: a[..., ::-1].copy()[..., ::-1],
            "a moved axis": lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy(), 0, -1),
            "the other byte order": lambda a: a.astype(a.dtype.newbyteorder()),
        }
        for dtype in ("uint8", "uint16", "int16", "float32", "float64"):
            for image in (colour.astype(dtype), colour[..., 0].astype(dtype)):
                expected = detector.detectAndCompute(image)
                self.assertGreater(len(expected[0]), 50)
                for name, layout in layouts.items():
                    with self.subTest(name, dtype=dtype, axes=image.ndim):
                        assert_equal(detector.detectAndCompute(layout(image)), expected)

    def test_crops_of_images_and_masks_give_the_same_views(self):
        mask = np.ones((480, 640), np.uint8)
        mask[:, :200] = 0
        crops = [each[20:-30, 40:-50] for each in (*images(), mask, mask)]
        views = self.filter.matchImages(*crops)
        self.assertFalse(views.empty())
        copies = [each.copy() for each in crops]
        assert_array_equal(views.getPoints(), self.filter.matchImages(*copies).getPoints())
        aligned, expected = (self.filter.align(*a[:2], views, *a[2:]) for a in (crops, copies))
        assert_array_equal(aligned.getPoints(), expected.getPoints())

    def test_no_matches_give_arrays_of_no_rows(self):
        for nothing in ([], np.empty((0, 2)), None):
            views, mask = svmcv.findCorrespondenceViews(nothing, nothing)
            self.assertEqual((mask.shape, mask.dtype), ((0, 1), np.uint8))
            self.assertEqual(views.getOutline().shape, (0, 1, 2))
        self.assertEqual(self.filter.filterMatches([], [], [])[1], ())
        self.assertEqual(self.filter.filterKnnMatches([], [], [[], []])[1], ())

    def test_arrays_stand_for_keypoints_and_matches(self):
        views, _ = self.filter.filterMatches(*self.scene.keypoints(), self.scene.matches())
        rows = [np.c_[p, np.full(600, 5), np.zeros(600)] for p in (self.scene.src, self.scene.dst)]
        scored = np.c_[self.pairs, np.arange(600) / 8]
        inliers = self.filter.filterMatches(*rows, scored)[1]
        assert_array_equal(inliers, scored[views.getLabels()[:, 0] > 0])

        inliers = self.filter.filterMatches(self.scene.src, self.scene.dst, self.pairs)[1]
        self.assertEqual(inliers.dtype, self.pairs.dtype)
        self.assertGreater(self.scene.f1(inliers[:, 0]), 0.98)

    def test_any_objects_with_the_attributes_of_cv2s_work_alike(self):
        def imitate(items):
            return [
                SimpleNamespace(**{name: getattr(x, name) for name in dir(x) if name[0] != "_"})
                for x in items
            ]

        arguments = (*self.scene.keypoints(), self.scene.matches())
        expected = self.filter.filterMatches(*arguments)[0]
        views = self.filter.filterMatches(*map(imitate, arguments))[0]
        self.assertFalse(views.empty())
        self.assertEqual(pickle.dumps(views), pickle.dumps(expected))

    def test_an_array_stands_for_knn_rows(self):
        rows = np.stack([self.pairs, (self.pairs + np.array([0, 300])) % 600], axis=1)
        views, inliers = self.filter.filterKnnMatches(self.scene.src, self.scene.dst, rows)
        assert_array_equal(inliers, rows.reshape(-1, 2)[views.getLabels()[:, 0] > 0])
        self.assertGreater(self.scene.f1(inliers[:, 1]), 0.98)

    def test_learned_features_match_as_arrays(self):
        first, second = np.unpackbits(self.scene.descriptors(), axis=2).astype(np.float64)
        _, pairs = self.filter.match(self.scene.src, first, self.scene.dst[::-1], second[::-1])
        self.assertEqual((pairs.shape[1], pairs.dtype), (2, np.int32))
        self.assertGreater(self.scene.f1(pairs[:, 0]), 0.98)
        self.assertGreater(np.mean(pairs.sum(axis=1) == 599), 0.99)

    def test_a_batch_of_one_and_bools_give_the_same_matches(self):
        src, dst = self.scene.src, self.scene.dst
        packed = self.scene.descriptors()
        bits = np.unpackbits(packed, axis=2)
        for usual, other in ((packed, packed), (packed, bits > 0), (bits / 16, bits / 16)):
            pairs = self.filter.match(src, usual[0], dst, usual[1])[1]
            self.assertGreater(self.scene.f1(pairs[:, 0]), 0.98)
            batch = src[None], other[0][None], dst[None], other[1][None]
            assert_array_equal(self.filter.match(*batch)[1], pairs)
            indexes = svmcv.FeatureIndex.create(*batch[:2]), svmcv.FeatureIndex.create(*batch[2:])
            assert_array_equal(self.filter.match(*indexes)[1], pairs)
        kept = self.filter.filterMatches(src, dst, self.pairs)[1]
        assert_array_equal(
            self.filter.filterMatches(src[None], dst[None], self.pairs[None])[1], kept
        )
        assert_array_equal(
            self.filter.filterKnnMatches(src, dst, self.pairs[None, :, None])[1], kept
        )
        with self.assertRaisesRegex(ValueError, r"keypoints1 has shape \(2, 600, 2\).*one image"):
            self.filter.filterMatches([src, src], dst, self.pairs)
        with self.assertRaisesRegex(ValueError, "descriptors2 holds int64.*uint8"):
            self.filter.match(src, packed[0], dst, packed[1].astype(np.int64))

    def test_a_partner_for_each_keypoint_stands_for_the_matches(self):
        src, dst = self.scene.src, self.scene.dst[::-1].astype(np.float64) + 1e-9
        partners = np.where(np.arange(600) % 3, 599 - np.arange(600), -1)
        rows = np.c_[np.arange(600), partners][partners >= 0]
        expected = self.filter.filterMatches(src, dst, rows)[1]
        self.assertGreater(len(expected), 200)
        for form in (partners, partners[None], partners[:, None], partners.tolist()):
            views, kept = self.filter.filterMatches(src, dst, form)
            assert_array_equal(kept, expected)
            assert_array_equal(np.flatnonzero(views.getLabels()), expected[:, 0])
        self.assertEqual(self.filter.filterMatches(src, dst, np.full(600, -1))[1].shape, (0, 2))
        for wrong in (-2, 600):
            with self.assertRaisesRegex(ValueError, f"keypoint 599 has the partner {wrong}.*600"):
                self.filter.filterMatches(src, dst, np.r_[partners[:-1], wrong])
        with self.assertRaisesRegex(ValueError, "for each of keypoints1"):
            self.filter.filterMatches(src, dst, partners[1:])

    def test_rows_with_a_batch_number_raise_but_whole_distances_work(self):
        src, dst = self.scene.src, self.scene.dst
        for batches in (1, 8):
            with self.assertRaisesRegex(ValueError, r"\(batch, i, j\).*one pair at a time"):
                self.filter.filterMatches(
                    src, dst, np.c_[np.arange(600) * batches // 600, self.pairs]
                )
        candidates = self.pairs.repeat(6, axis=0)
        candidates[:, 1] = (candidates[:, 1] + np.arange(3600) % 6) % 600
        kept = self.filter.filterMatches(src, dst, np.c_[candidates, np.arange(3600) % 6])[1]
        self.assertGreater(self.scene.f1(kept[:, 1]), 0.95)

    def test_rays_of_a_panorama_are_no_keypoints(self):
        rays = self.scene.rng.normal(size=(600, 3))
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        with self.assertRaisesRegex(ValueError, "keypoints1.*360.*pixels"):
            self.filter.filterMatches(rays, rays, self.pairs)
        self.assertGreater(len(self.filter.filterMatches(abs(rays), abs(rays), self.pairs)[1]), 590)

    def test_float64_keypoints_keep_map_coordinates(self):
        src, origin = self.scene.src, (612345, 5412345)
        dst = self.scene.dst.astype(np.float64) * (0.02, -0.02) + origin
        first, second = self.scene.descriptors()
        index1, index2 = map(svmcv.FeatureIndex.create, (src, dst), (first, second))
        assert_array_equal(index2.getFeatures()[0][:, :2], dst)
        for views, pairs in (
            self.filter.filterMatches(src, dst, self.pairs),
            self.filter.filterKnnMatches(src, dst, self.pairs[:, None]),
            self.filter.match(src, first, dst, second),
            self.filter.match(index1, index2),
            self.filter.match(index1, pickle.loads(pickle.dumps(index2))),
        ):
            self.assertGreater(self.scene.f1(pairs[:, 0]), 0.98)
            assert_allclose(views.getPoints()[1][:, 0], dst[pairs[:, 1]], rtol=0, atol=1e-4)

    def test_arrays_give_arrays_when_an_image_is_blank(self):
        full = self.scene.src, self.scene.descriptors()[0]
        for blank in ((cv2.KeyPoint_convert(()), None), (np.empty((0, 2)), np.empty((0, 32)))):
            for first, second in ((blank, full), (full, blank)):
                indexes = [svmcv.FeatureIndex.create(*features) for features in (first, second)]
                for _, pairs in (
                    self.filter.match(*first, *second),
                    self.filter.match(*pickle.loads(pickle.dumps(indexes))),
                    self.filter.filterMatches(first[0], second[0], []),
                    self.filter.filterKnnMatches(first[0], second[0], []),
                ):
                    self.assertEqual((pairs.shape, pairs.dtype), ((0, 2), np.int32))

    def test_distances_come_on_request(self):
        src, dst = self.scene.src, self.scene.dst
        first, second = self.scene.descriptors()
        indexes = map(svmcv.FeatureIndex.create, (src, dst), (first, second))
        for arguments in ((src, first, dst, second), indexes):
            _, pairs, distances = self.filter.match(*arguments, returnDistances=True)
            self.assertGreater(len(pairs), 300)
            differing = np.unpackbits(first[pairs[:, 0]] ^ second[pairs[:, 1]], axis=1)
            assert_array_equal(distances, differing.sum(axis=1))
        keypoints1, keypoints2 = self.scene.keypoints()
        _, matches, distances = self.filter.match(
            keypoints1, first, keypoints2, second, returnDistances=True
        )
        self.assertIsInstance(matches[0], cv2.DMatch)
        self.assertEqual([entry[3] for entry in fields(matches)], distances.tolist())

    def test_what_is_not_numbers_raises_and_names_the_argument(self):
        src, dst = self.scene.src, self.scene.dst
        for points in ("points", [["1", "2"]], src.astype(complex), {1: 2}):
            with self.assertRaisesRegex(TypeError, "dstPoints"):
                self.filter.filter(src, points)
        for points in ([[1, 2], [3]], 5, np.zeros((2, 2, 2, 2))):
            with self.assertRaisesRegex((TypeError, ValueError), "srcPoints"):
                self.filter.filter(points, dst)
        with self.assertRaisesRegex(TypeError, "keypoints2"):
            self.filter.filterMatches(src, [*self.scene.keypoints()[1], None], self.pairs)
        with self.assertRaisesRegex(ValueError, r"keypoints1 has shape \(600, 5\)"):
            self.filter.filterMatches(np.zeros((600, 5)), dst, self.pairs)
        with self.assertRaisesRegex(TypeError, "matches"):
            self.filter.filterMatches(src, dst, [self.scene.matches()])
        with self.assertRaisesRegex(TypeError, "matches"):
            self.filter.filterKnnMatches(src, dst, self.scene.matches())
        for index in (0.5, np.nan, 2**32):
            with self.assertRaisesRegex(ValueError, "matches holds the index"):
                self.filter.filterMatches(src, dst, [[0, index]])

    def test_paths_and_every_pickle_protocol_work(self):
        views, mask = self.filter.filter(self.scene.src, self.scene.dst)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vues \u00e9.json")
            views.save(path)
            assert_array_equal(svmcv.CorrespondenceViews.load(path).getLabels(), mask)
            with self.assertRaisesRegex(ValueError, "cannot load"):
                svmcv.CorrespondenceViews.load(Path(folder, "absent \udce9"))
        index = svmcv.FeatureIndex.create(self.scene.src, self.scene.descriptors()[0])
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            self.assertEqual(pickle.loads(pickle.dumps(index, protocol)).size(), 600)
            assert_array_equal(pickle.loads(pickle.dumps(views, protocol)).getLabels(), mask)

    def test_the_repr_of_views_says_what_they_hold(self):
        src, dst, camera = self.scene.src, self.scene.dst, np.diag([500.0, 500, 1])
        apart = src + np.where(src[:, :1] < 320, (0, 90), (0, -90))
        kept = svmcv.findCorrespondenceViews(src, dst, threshold=2.5)[1].sum()
        for views, text in (
            (svmcv.CorrespondenceViews.create(), "0 of 0 matches kept"),
            (svmcv.findCorrespondenceViews(src[:3], dst[:3])[0], "0 of 3 matches kept"),
            (
                svmcv.findCorrespondenceViews(src, dst, threshold=2.5)[0],
                f"{kept} of 600 matches kept in 1 sheet, threshold 2.5 px",
            ),
            (
                svmcv.findCorrespondenceViews(src, apart, threshold=1)[0],
                "600 of 600 matches kept in 2 sheets, threshold 1 px",
            ),
            (
                svmcv.findCorrespondenceViews(src, src + 9, svmcv.METHOD_AFFINE, 1)[0],
                "600 of 600 matches kept in 1 sheet, threshold 1 px, GEOMETRY_PLANAR",
            ),
            (
                svmcv.findRelativePose(src, src, camera, None, camera, None, 1)[0],
                "600 of 600 matches kept in 1 sheet, threshold 1 px, GEOMETRY_ROTATION with a pose",
            ),
        ):
            self.assertEqual(repr(views), f"<svmcv.CorrespondenceViews: {text}>")

    def test_the_repr_of_aligned_views_says_so(self):
        self.assertRegex(repr(svmcv.matchImages(*images())), r" px, aligned>$")

    def test_the_thread_count_is_kept(self):
        self.addCleanup(svmcv.setNumThreads, svmcv.getNumThreads())
        svmcv.setNumThreads(1)
        self.assertEqual(svmcv.getNumThreads(), 1)

    def test_it_imports_before_after_and_without_cv2(self):
        self.assertEqual(cv2.norm(np.ones(4)), 2)
        use_cv2 = "assert cv2.norm(numpy.ones(4)) == 2"
        for imports in (
            f"import svmcv, cv2; {use_cv2}",
            f"import cv2, svmcv; {use_cv2}",
            "sys.modules['cv2'] = None; import svmcv",
        ):
            program = (
                f"import sys, numpy; {imports}; p = numpy.random.default_rng(1).random((99, 2));"
                "print(svmcv.findCorrespondenceViews(p * 500, p * 500 + 9)[1].sum())"
            )
            with self.subTest(imports):
                self.assertEqual(int(subprocess.check_output([sys.executable, "-c", program])), 99)
