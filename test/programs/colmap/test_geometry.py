"""What is written for a pair, and which pairs the view graph withholds."""

import itertools
from unittest import mock

import numpy as np
from reconstruction import degrees_between, relative_pose, rotation_of
from support import (
    Case,
    K,
    Scene,
    contents,
    courtyard,
    describe,
    line_distances,
    look,
    pairs_of,
    pure_rotation,
    query,
    read_pair,
    read_points,
    street,
    time_stamp,
)
from svmcv.colmap import cameras, features, focal_length, rotations

CALIBRATED, UNCALIBRATED, PLANAR, PANORAMIC, PLANAR_OR_PANORAMIC, WATERMARK = range(2, 8)


def opencv_lens(k1=0, k2=0, p1=0, p2=0, k3=0, k4=0, k5=0, k6=0):
    def lens(rays):
        x, y = rays.T
        r2 = x * x + y * y
        gain = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        dx, dy = 2 * p1 * x * y + p2 * (r2 + 2 * x * x), 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return np.where(r2[:, None] < 1, np.column_stack([gain * x + dx, gain * y + dy]), 9)

    return lens


def fisheye_lens(*k):
    def lens(rays):
        radius = np.hypot(*rays.T)
        angle = np.arctan(radius)
        return rays * (angle * np.polyval([*k[::-1], 1], angle**2) / radius)[:, None]

    return lens


class Pairs(Case):
    def assert_pose(self, scene, config):
        found, _, _, E, _, q, t = read_pair(self.path, (1, 2))
        R, direction = relative_pose(*scene.cameras)
        self.assertEqual(found, config)
        self.assertLess(degrees_between(rotation_of(q), R), 0.3)
        self.assertLess(degrees_between(t, direction), 1)
        np.testing.assert_allclose(E, np.cross(np.eye(3), t) @ rotation_of(q), atol=1e-6)

    def assert_fits_epipolar_lines(self):
        F = read_pair(self.path, (1, 2))[2]
        self.assertLess(np.median(line_distances(F, *read_points(self.path, (1, 2)))), 0.4)

    def test_a_prior_focal_length_gives_the_pose_with_keypoints_of_any_width(self):
        for columns in (2, 4, 6):
            self.create(street(2), columns=columns)
            self.run_command()
            self.assert_matched((1, 2))
            self.assert_pose(street(2), CALIBRATED)
            self.assert_fits_epipolar_lines()

    def test_a_guessed_focal_length_is_not_trusted(self):
        self.create(street(2), camera=(2, [768, 320, 240, 0]), prior=False)
        self.run_command()
        self.assert_matched((1, 2))
        self.assertEqual(read_pair(self.path, (1, 2))[0], UNCALIBRATED)
        self.assert_fits_epipolar_lines()

    def test_a_prior_that_is_off_loses_no_matches(self):
        for focal in (470, 750):
            self.create(street(2), camera=(2, [focal, 320, 240, 0]), lens=opencv_lens(-0.05))
            self.run_command()
            self.assert_matched((1, 2))

    def test_lenses_are_undone(self):
        one, two = [500, 320, 240], [500, 500, 320, 240]
        for model, params, lens, k in (
            (0, one, opencv_lens, []),
            (2, one, opencv_lens, [-0.15]),
            (3, one, opencv_lens, [-0.2, 0.08]),
            (4, two, opencv_lens, [-0.2, 0.08, 0.02, -0.01]),
            (6, two, opencv_lens, [-0.1, 0.05, 0.02, -0.01, 0.03, 0.2, 0.01, 0.02]),
            (5, two, fisheye_lens, [0.1, -0.05, 0.02, -0.01]),
            (8, one, fisheye_lens, [-0.1]),
            (9, one, fisheye_lens, [0.1, -0.05]),
            (14, one, fisheye_lens, []),
            (15, two, fisheye_lens, []),
        ):
            with self.subTest(model):
                self.create(street(2), camera=(model, params + k), lens=lens(*k))
                self.run_command()
                self.assert_matched((1, 2))
                self.assert_pose(street(2), CALIBRATED)

    def test_other_models_count_as_uncalibrated(self):
        for model in (7, 99):
            self.create(street(2), camera=(model, [500, 500, 320, 240, 0.01]))
            self.assertIn(f"cannot undistort COLMAP's camera model {model}", self.run_command())
            self.assertEqual(read_pair(self.path, (1, 2))[0], UNCALIBRATED)
            self.assert_matched((1, 2))

    def test_planes_and_rotations_give_homographies(self):
        panorama = pure_rotation()
        for scene, config in ((street(2, relief=0), PLANAR), (panorama, PANORAMIC)):
            for prior in (False, True):
                self.create(scene, prior=prior)
                self.run_command()
                found, _, _, _, H, q, _ = read_pair(self.path, (1, 2))
                self.assertEqual(found, config if prior else PLANAR_OR_PANORAMIC)
                x1, x2 = read_points(self.path, (1, 2))
                mapped = x1 @ H.T
                self.assertLess(np.median(abs(mapped / mapped[:, 2:] - x2)[:, :2]), 0.5)
                self.assert_matched((1, 2))
        self.assertLess(degrees_between(rotation_of(q), relative_pose(*panorama.cameras)[0]), 0.1)

    def test_what_is_unknown_is_null(self):
        for scene, prior, known in (
            (street(2), True, "FEqt"),
            (street(2), False, "F"),
            (street(2, relief=0), True, "EHqt"),
            (street(2, relief=0), False, "H"),
            (pure_rotation(), True, "Hqt"),
            (pure_rotation(), False, "H"),
            (time_stamp(), False, "H"),
            (street(2, 10), True, ""),
        ):
            self.create(scene, prior=prior)
            self.run_command()
            parts = zip("FEHqt", read_pair(self.path, (1, 2))[2:], strict=True)
            self.assertEqual("".join(name for name, part in parts if part is not None), known)

    def share_within_4_px_of_h(self):
        x1, x2 = read_points(self.path, (1, 2))
        mapped = x1 @ read_pair(self.path, (1, 2))[4].T
        return np.mean(np.linalg.norm(mapped / mapped[:, 2:] - x2, axis=1) < 4)

    def test_h_fits_the_distorted_keypoints(self):
        for scene, config in ((street(2, relief=0), PLANAR), (pure_rotation(), PANORAMIC)):
            for model, k, lens in ((2, -0.1, opencv_lens), (8, 0.25, fisheye_lens)):
                self.create(scene, camera=(model, [500, 320, 240, k]), lens=lens(k))
                self.run_command()
                self.assertEqual(read_pair(self.path, (1, 2))[0], config)
                self.assertGreater(self.share_within_4_px_of_h(), 0.9)
                self.assert_matched((1, 2))

    def test_a_plane_that_the_lens_bends_beyond_any_h_is_told_by_e(self):
        scene = street(2, 3000, relief=0)
        scene.points[:, :2] *= 2
        scene.cameras = [look([-2, 0, 0], -8), look([2, 0.3, 0], 8)]
        self.create(scene, camera=(14, [500, 320, 240]), lens=fisheye_lens())
        self.run_command()
        self.assertLess(self.share_within_4_px_of_h(), 0.8)
        self.assert_pose(scene, CALIBRATED)
        self.assert_matched((1, 2))

    def test_f_of_a_fisheye_and_an_unknown_camera_fits_the_distorted_keypoints(self):
        self.create(street(2), camera=(8, [500, 320, 240, 0.1]), lens=fisheye_lens(0.1))
        query(self.path, "INSERT INTO cameras SELECT 2, model, 640, 480, params, 0 FROM cameras")
        query(self.path, "UPDATE images SET camera_id = image_id")
        self.run_command()
        config, _, F, *_ = read_pair(self.path, (1, 2))
        self.assertEqual(config, UNCALIBRATED)
        self.assertGreater(np.mean(line_distances(F, *read_points(self.path, (1, 2))) < 4), 0.98)

    def test_a_time_stamp_is_a_watermark(self):
        self.create(time_stamp())
        self.run_command()
        self.assertEqual(read_pair(self.path, (1, 2))[0], WATERMARK)

    def test_learned_descriptors_are_floats(self):
        self.create(street(2))
        query(self.path, "ALTER TABLE descriptors ADD COLUMN type INTEGER DEFAULT 1")
        for image, data in query(self.path, "SELECT image_id, data FROM descriptors"):
            floats = (np.frombuffer(data, np.uint8) / 300 - 0.1).astype(np.float32).tobytes()
            update = "UPDATE descriptors SET cols = 512, data = ? WHERE image_id = ?"
            query(self.path, update, floats, image)
        self.run_command()
        self.assert_matched((1, 2))

    def test_an_affine_shape_gives_size_and_angle(self):
        camera = cameras.make_camera(0, (9, 9), np.array([9.0, 4, 4]), True)
        for shape in ([3, -np.pi / 2], [0, 3, -3, 0]):
            keypoints = np.float32([[1.5, 2.5, *shape]])
            image = features.Features(camera, keypoints, np.ones((1, 128), np.uint8))
            np.testing.assert_allclose(features.prepare(image).keypoints, [[1.5, 2.5, 6, 270]])

    def test_a_fundamental_matrix_corrects_the_focal_length_unless_the_camera_only_translates(self):
        guess = K * [1.6, 1.6, 1]
        for yaw, pitch, expected in ((20, 10, -np.log(1.6)), (0, 0, None)):
            R, t = relative_pose(look([0, 0, 0], 0), look([1, 0.5, 0.2], yaw, pitch))
            F = np.linalg.inv(K).T @ np.cross(np.eye(3), t) @ R @ np.linalg.inv(K)
            found = focal_length.estimate_correction(F, guess, guess)
            self.assertAlmostEqual(found, expected, delta=0.02)

    def test_a_plane_keeps_no_match_of_a_copy(self):
        scene = street(2, relief=0)
        hidden = scene.points[:, 0] < -2.5
        scene.cameras = [look([-1, 0, 0], 0), look([2.7, 0.3, 0], 0)]
        scene.points = np.vstack([scene.points, scene.points[hidden] * [1, 0.8, 1] + [10.3, 0, 0]])
        scene.descriptors = np.vstack([scene.descriptors, scene.descriptors[hidden]])
        self.create(scene)
        self.run_command()
        self.assert_matched((1, 2))

    def test_quaternions_of_any_rotation(self):
        for q in [*np.random.default_rng(5).normal(size=(100, 4)), *np.eye(4)]:
            R = rotation_of(q / np.linalg.norm(q))
            np.testing.assert_allclose(rotation_of(rotations.to_quaternion(R)), R, atol=1e-12)


class RepeatedWalls(Case):
    def list_pairs(self, pairs):
        self.list = self.folder / "pairs.txt"
        self.list.write_text("".join(f"{a:03}.jpg {b:03}.jpg\n" for a, b in pairs))

    def split(self):
        """Returns the pairs that the mapper would get: the true, and the false."""
        pairs = pairs_of(self.path, "rows")
        false = {pair for pair in pairs if self.scores(pair)[0] < 0.2}
        return pairs - false, false

    def check(self, scene, **camera):
        self.create(scene, **camera)
        self.run_command("--keep-inconsistent")
        true, false = self.split()
        self.assertGreaterEqual(len(false), 2)
        self.assertIn(f"{len(false)} more are withheld", self.run_command())
        self.assertEqual(self.split(), (true, set()))
        self.run_command("--keep-inconsistent")
        self.assertEqual(self.split(), (true, false))

    def test_a_copy_on_another_wall_fails_the_rotations(self):
        for angle in (120, 180):
            self.check(courtyard((0, 12), angle))

    def test_likewise_with_a_guessed_focal_length(self):
        self.check(courtyard((0, 12), 180), camera=(0, [768, 320, 240]), prior=False)

    def test_a_copy_that_is_only_translated_fails_the_triangles(self):
        for seed, prior in itertools.product(range(2, 7), (True, False)):
            rng = np.random.default_rng(seed)
            points = rng.uniform([-12, -3, 7], [12, 3, 9], (2000, 3))
            x, y, _ = points.T
            points[:, 2] = 8 + 0.7 * np.sin(x * 2 * np.pi / 7) + 0.05 * y**2
            copied = np.flatnonzero(abs(x + 3.5) < 0.7)
            points = np.vstack([points, points[copied] + np.array([7, 0, 0])])
            cameras = [look([at, rng.uniform(-0.4, 0.4), 0], 0) for at in (-7, -6, 0, 6, 7)]
            scene = Scene(points, describe(rng, 2000)[np.r_[:2000, copied]], cameras)
            self.check(scene, prior=prior)

    def test_a_ring_closes_whatever_the_focal_length(self):
        rng = np.random.default_rng(7)
        yaws = [(yaw, np.radians(yaw)) for yaw in np.arange(16) * 22.5]
        orbit = [look([-6 * np.sin(angle), 0, -6 * np.cos(angle)], yaw) for yaw, angle in yaws]
        turntable = Scene(rng.uniform(-1.5, 1.5, (200, 3)), describe(rng, 200), orbit)
        self.list_pairs(itertools.pairwise([*range(1, 17), 1]))
        for scene, focal, prior in (
            *itertools.product([courtyard((0, 0), 0)], (300, 600, 1000), (True, False)),
            (turntable, 560, True),  # whose pairs tell nothing of the focal length
            (turntable, 1000, False),
        ):
            self.create(scene, camera=(0, [focal, 320, 240]), prior=prior)
            self.assertIn("16 pairs match, and 0 more", self.run_command("--pairs", self.list))
            self.assertEqual(pairs_of(self.path, "config NOT IN (2, 3)"), set())  # all have depth

    def test_later_pairs_overturn_a_verdict(self):
        self.create(courtyard((0, 12), 180))
        self.run_command()
        expected = contents(self.path)
        self.create(courtyard((0, 12), 180))
        # The false (1, 9) comes before the weak (1, 3), and is kept until a stronger way is known.
        self.list_pairs([(1, 9), (1, 3), *itertools.pairwise(range(3, 10))])
        self.run_command("--pairs", self.list)
        self.assertIn((1, 9), pairs_of(self.path, "rows"))
        self.assertEqual(pairs_of(self.path, "NOT rows"), {(1, 3)})
        self.run_command()
        self.assertEqual(contents(self.path), expected)
        self.assertIn((1, 3), pairs_of(self.path, "rows"))

    def test_a_check_that_is_interrupted_is_made_by_the_next_run(self):
        self.create(courtyard((0, 12), 180))
        self.run_command("--keep-inconsistent")
        before = contents(self.path)
        verdicts = [False] * 5 + [KeyboardInterrupt]
        with mock.patch("svmcv.colmap.view_graph.ViewGraph.add", side_effect=verdicts):
            self.run_command(status=130)
        self.assertEqual(contents(self.path), before)
        self.run_command()
        self.assertEqual(self.split()[1], set())
