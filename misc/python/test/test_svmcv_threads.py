"""Threads that share objects. These need no cv2, which free-threaded Python may lack."""

import pickle
import sys
import sysconfig
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_equal
from svmcv_support import IS_PACKAGE, SIZE, Scene, svmcv, warp

THREADS = 4
CAMERA = np.array([[500, 0, 320], [0, 500, 240], [0, 0, 1.0]])


def at_once(work):
    """The results of work(0), work(1) and so on, in threads that start together."""
    barrier = threading.Barrier(THREADS)

    def start(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(start, range(THREADS)))


def wavy_images():
    """As images(), without cv2."""
    waves = np.random.default_rng(1).uniform((-0.5, -0.5, 0), (0.5, 0.5, 7), (40, 3))
    pixels = np.mgrid[: SIZE[0], : SIZE[1]].T
    return [sum(np.sin(p @ wave[:2] + wave[2]) for wave in waves) for p in (warp(pixels), pixels)]


class Threads(unittest.TestCase):
    @unittest.skipUnless(
        IS_PACKAGE and sysconfig.get_config_var("Py_GIL_DISABLED"), "needs free-threaded Python"
    )
    def test_the_import_leaves_the_gil_off(self):
        self.assertFalse(sys._is_gil_enabled())

    def test_shared_views_give_the_serial_results_from_their_first_use(self):
        scene = Scene()
        queries = [
            lambda views: views.transform(scene.src),
            lambda views: views.getThreshold(),
            lambda views: views.buildMap((160, 120)),
            lambda views: views.computeDeviations(scene.src),
            lambda views: views.computeResiduals(scene.src, scene.dst),
            lambda views: views.refine().inverse().transform(scene.dst),
            lambda views: views.getSheet(1).getPoints(),
            pickle.dumps,
        ]
        views = svmcv.findCorrespondenceViews(scene.src, scene.dst)[0]
        expected = [query(views) for query in queries]
        for query, result in [*zip(queries, expected, strict=True)] * 5:
            # New views, since they work out some answers only when first asked.
            views = svmcv.findCorrespondenceViews(scene.src, scene.dst)[0]
            assert_equal(at_once(lambda _, q=query, v=views: q(v)), [result] * THREADS)

    def test_a_shared_filter_and_views_give_the_serial_results_on_images(self):
        scene, pair = Scene(), wavy_images()
        shared = svmcv.CorrespondenceViewFilter.create()
        views = shared.filter(scene.src, scene.dst)[0]

        def work(_):
            results = shared.align(*pair, views), shared.matchImages(*pair)
            self.assertTrue(all(each.isAligned() for each in results))
            return [each.getPoints() for each in results]

        assert_equal(at_once(work), [work(0)] * THREADS)

    @unittest.skipUnless(IS_PACKAGE, "cv2 takes no arrays of keypoints")
    def test_a_shared_filter_and_indexes_give_the_serial_results(self):
        scene, shared = Scene(), svmcv.CorrespondenceViewFilter.create()
        indexes = [*map(svmcv.FeatureIndex.create, (scene.src, scene.dst), scene.descriptors())]

        def work(_):
            pairs = shared.match(*indexes)[1]
            self.assertGreater(scene.f1(pairs[:, 0]), 0.98)
            return pairs, [shared.filterMatches(scene.src, scene.dst, pairs)[1] for _ in range(50)]

        assert_equal(at_once(work), [work(0)] * THREADS)

    @unittest.skipUnless(IS_PACKAGE, "cv2's setters release the GIL, and take no lock")
    def test_setters_do_not_undo_each_other(self):
        shared = svmcv.CorrespondenceViewFilter.create()
        settings = [
            (shared.setThreshold, shared.getThreshold),
            (shared.setMaxSheets, shared.getMaxSheets),
        ]

        def count_lost(number):
            lost = 0
            for value in range(20000):
                if number < len(settings):
                    write, read = settings[number]
                    write(value)
                    lost += read() != value
                else:
                    shared.setCameras(CAMERA, None, CAMERA, None)
            return lost

        self.assertEqual(at_once(count_lost), [0] * THREADS)
