"""A large collection, of which a search chooses the pairs."""

import itertools
import shutil
import unittest
from unittest import mock

import numpy as np
from support import Case, Scene, contents, courtyard, describe, pairs_of, query
from svmcv.colmap import cameras, exploration, features, matching, search

IMAGES = 60


def ring():
    scene = courtyard((0, 0), 0, IMAGES)
    return Scene(scene.points[:1500], scene.descriptors[:1500], scene.cameras)


def far_apart(pairs, distance):
    return {(a, b) for a, b in pairs if b - a > distance}


class LargeCollection(Case):
    def setUp(self):
        super().setUp()
        self.create(ring())

    def test_the_pairs_that_match_remain_and_few_others_are_tried(self):
        self.run_command()
        tried, found = pairs_of(self.path), pairs_of(self.path, "rows")
        self.run_command("--exhaustive")
        self.assertEqual(len(pairs_of(self.path)), IMAGES * (IMAGES - 1) // 2)
        self.assertEqual(found, pairs_of(self.path, "rows"))
        self.assertLess(len(tried), len(pairs_of(self.path)) * 0.6)

    def test_a_small_collection_is_matched_in_full(self):
        query(self.path, "DELETE FROM keypoints WHERE image_id > 50")
        query(self.path, "UPDATE keypoints SET rows = 4, data = substr(data, 1, 32)")
        query(self.path, "UPDATE descriptors SET rows = 4, data = substr(data, 1, 512)")
        self.assertNotIn("indexed", self.run_command("--window", 1))
        self.assertEqual(len(pairs_of(self.path)), 49)
        self.assertNotIn("indexed", self.run_command())
        self.assertEqual(len(pairs_of(self.path)), 50 * 49 // 2)

    def test_a_window_closes_the_loop_and_does_not_widen(self):
        self.run_command("--window", 2)
        found = pairs_of(self.path, "rows")
        loops = far_apart(found, IMAGES // 2)
        self.assertIn((1, IMAGES), loops)
        window = {(a, b) for a in range(1, IMAGES) for b in (a + 1, a + 2) if b <= IMAGES}
        self.assertEqual(found - loops, window)

    def test_threads_a_resume_and_a_second_run_change_nothing(self):
        start = shutil.copy(self.path, self.folder / "start.db")
        for options in ([], ["--window", 2]):
            shutil.copy(start, self.path)
            self.run_command("--threads", 1, *options)
            expected = contents(self.path)
            with mock.patch("svmcv.colmap.matching.match_pair", side_effect=AssertionError):
                self.run_command(*options)
            shutil.copy(start, self.path)
            for last in (20, 90):
                with mock.patch("svmcv.colmap.matching.match_pair", self.stopping_at(last)):
                    self.run_command("--threads", 2, *options, status=130)
            self.assertIn(len(pairs_of(self.path)), range(1, len(expected[1])))
            self.run_command("--threads", 3, *options)
            self.assertEqual(contents(self.path), expected)

    def stopping_at(self, last):
        calls, match_pair = itertools.count(), matching.match_pair

        def match(*pair):
            if next(calls) >= last:
                raise KeyboardInterrupt
            return match_pair(*pair)

        return match

    def test_a_cluster_changes_nothing(self):
        start = shutil.copy(self.path, self.folder / "start.db")
        self.run_command()
        expected = contents(self.path)
        shutil.copy(start, self.path)
        with self.cluster() as address:
            self.run_command("--scheduler", address)
        self.assertEqual(contents(self.path), expected)

    def test_imported_matches_are_verified_whatever_the_search_says(self):
        query(self.path, "DELETE FROM descriptors WHERE image_id = 3")
        self.import_matches((1, 3))
        self.run_command("--window", 1)
        self.assert_matched((1, 3))


class Rounds(unittest.TestCase):
    """On 300 images whose links and scores are given."""

    def explore(self, links, scores, window=None):
        tried = []

        def match(pairs):
            tried.extend(pairs)
            return [pair for pair in pairs if pair in links]

        np.fill_diagonal(scores, np.inf)
        with mock.patch("svmcv.colmap.progress.say"):
            exploration.Exploration(len(scores), window, scores.__getitem__, match).run()
        self.assertEqual(len(tried), len(set(tried)))
        return set(tried)

    def chain(self, images):
        """Each image overlaps the next four, and the search sees only the next."""
        links = {(a, b) for a, b in itertools.combinations(images, 2) if b - a <= 4}
        scores = np.random.default_rng(1).random((300, 300))
        for a, b in itertools.pairwise(images):
            scores[a, b] = scores[b, a] = 5
        return links, scores

    def test_neighbours_win_back_what_the_search_misses_and_the_work_is_linear(self):
        links, scores = self.chain(range(300))
        tried = self.explore(links, scores)
        self.assertLessEqual(links, tried)
        self.assertLessEqual(len(tried), 300 * (8 + exploration.PATIENCE))

    def test_one_or_two_images_are_found_at_the_end_of_their_rankings(self):
        links, scores = self.chain(range(297))
        links |= {(100, 297), (298, 299), (200, 299)}
        scores[298, 299] = 5
        scores[[100, 297, 200, 299], [297, 100, 299, 200]] = 0
        self.assertLessEqual(links, self.explore(links, scores))

    def test_groups_are_joined_though_their_own_images_rank_first(self):
        (left, first), (right, second) = self.chain(range(200)), self.chain(range(200, 300))
        scores = np.maximum(first, second)
        scores[:200, :200] += 2
        scores[200:, 200:] += 2
        scores[250, 50] = 1.5
        self.assertIn((50, 250), self.explore(left | right | {(50, 250)}, scores))

    def test_a_slow_video_finds_its_return_past_a_blurred_image(self):
        place = np.r_[:240, :60]  # the last 60 images see what the first did, less clearly
        lap = np.arange(300) >= 240
        overlap = np.maximum(50 - abs(place - place[:, None]), 0) / (1 + 3 * (lap != lap[:, None]))
        links = {(a, b) for a, b in itertools.combinations(range(300), 2) if overlap[a, b]}
        scores = overlap * np.random.default_rng(1).uniform(0.9, 1.1, overlap.shape)
        scores[:, 5::10] = 0
        found = self.explore(links, scores, window=3) & links
        self.assertEqual(far_apart(found, 3), far_apart(found, 130))
        self.assertLessEqual(set(range(60)), {a for a, _ in far_apart(found, 200)})


class Search(unittest.TestCase):
    def scores(self, descriptors):
        camera = cameras.make_camera(0, (9, 9), np.array([9.0, 4, 4]), True)
        images = [features.Features(camera, np.ones((len(d), 2), "f4"), d) for d in descriptors]
        with mock.patch("svmcv.colmap.progress.say"), np.errstate(all="raise"):
            return search.ImageSearch(range(len(images)), images.__getitem__).scores(0)

    def test_a_twentieth_of_shared_features_ranks_first(self):
        rng = np.random.default_rng(2)
        for width, element in ((128, "u1"), (48, "f4"), (256, "f4")):
            images = np.hstack([describe(rng, 20000), describe(rng, 20000)]).reshape(20, 1000, -1)
            images[7, :50] = images[0, -50:]
            images = (images + rng.normal(0, 8, images.shape))[..., :width].clip(0, 255)
            self.assertEqual(self.scores(images.astype(element))[1:].argmax() + 1, 7)

    def test_any_descriptors_give_finite_scores(self):
        for value, width in itertools.product((0, 1, 1e30, np.nan, np.inf), (1, 128)):
            images = np.full((3, 10, width), value, np.float32)
            self.assertTrue(np.isfinite(self.scores(images)[1:]).all())
            images[1] = np.random.default_rng(3).random((10, width))
            self.assertTrue(np.isfinite(self.scores(images)[1:]).all())
