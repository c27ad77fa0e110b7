"""From rendered photographs to a reconstruction, with the `colmap` that is first on the PATH."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from reconstruction import (
    camera_error,
    colmap,
    degrees_between,
    map_poses,
    relative_pose,
    rotation_of,
    score_pairs,
)
from support import (
    SIZE,
    Case,
    K,
    contents,
    line_distances,
    look,
    pairs_of,
    query,
    read_pair,
    read_points,
)

# A corner of a room: each picture's top left corner, and its edges to the right and down.
WALLS = {
    "graf1.png": ([-5, -3, 5], [5, 0, 4], [0, 5, 0]),
    "starry_night.jpg": ([0, -3, 9], [5, 0, -4], [0, 5, 0]),
    "board.jpg": ([0, 2, 9], [5, 0, -4], [-5, 0, -4]),
}
TRUTH = {
    f"vue {i} é.png": look([x, -0.3 * (i % 2), 0.4 * (i % 3)], -8 * x, 2 * i - 3)
    for i, x in enumerate(np.linspace(-2, 2, 5))
}


def render(camera):
    """At twice the size, then averaged. The pixel corner (0, 0) is OpenCV's (-0.5, -0.5)."""
    image = np.zeros((2 * SIZE[1], 2 * SIZE[0]), np.uint8)
    to_opencv = np.array([[2, 0, -0.5], [0, 2, -0.5], [0, 0, 1]])
    for name, (corner, right, down) in WALLS.items():
        picture = cv2.imread(str(Path(os.environ["OPENCV_SAMPLES_DATA_PATH"], name)), 0)
        axes = camera.R @ np.transpose([right, down]) / picture.shape[::-1]
        H = to_opencv @ K @ np.column_stack([axes, camera.R @ corner + camera.t])
        cv2.warpPerspective(picture, H, image.shape[::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA)


def option(command, ending):
    """COLMAP's versions file an option under different sections."""
    usage = subprocess.run(["colmap", command, "--help"], capture_output=True, text=True)
    return next(w[2:] for w in (usage.stdout + usage.stderr).split() if w.endswith(f".{ending}"))


class Mapper(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.images, cls.features = Path(folder.name, "images"), Path(folder.name, "features.db")
        cls.images.mkdir()
        for name, camera in TRUTH.items():
            cv2.imencode(".png", render(camera))[1].tofile(cls.images / name)
        options = {
            "database_path": cls.features,
            "image_path": cls.images,
            "ImageReader.single_camera": 1,
            "ImageReader.camera_params": "500,320,240,0",
            "SiftExtraction.first_octave": 0,
            option("feature_extractor", "use_gpu"): 0,
        }
        colmap("feature_extractor", options)

    def setUp(self):
        super().setUp()
        shutil.copy(self.features, self.path)

    def assert_reconstructs(self, is_calibrated, *options):
        subprocess.run(["svmcv-colmap", self.path, *options], check=True, capture_output=True)
        scores = score_pairs(self.path, TRUTH)
        self.assertEqual(len(scores), 10)
        self.assertGreater(min(share for _, share in scores.values()), 0.9)
        poses, _ = map_poses(self.path, self.images, is_calibrated)
        self.assertEqual(poses.keys(), TRUTH.keys())
        self.assertLess(camera_error(poses, TRUTH), 0.02)  # the cameras span 4

    def run_their_matcher(self):
        options = {option("exhaustive_matcher", "use_gpu"): 0, "database_path": self.path}
        options[option("exhaustive_matcher", "compute_relative_pose")] = 1
        colmap("exhaustive_matcher", options)

    def assert_conventions(self):
        """COLMAP's own rows pass this too, so it reads them rightly."""
        names = dict(query(self.path, "SELECT image_id, name FROM images"))
        pairs = pairs_of(self.path, "config = 2")
        self.assertGreaterEqual(len(pairs), 5)
        errors = []
        for pair in pairs:
            _, _, F, E, _, q, t = read_pair(self.path, pair)
            x1, x2 = read_points(self.path, pair)
            matrices = F, np.linalg.inv(K).T @ E @ np.linalg.inv(K)
            R, direction = relative_pose(*(TRUTH[names[image]] for image in pair))
            pixels = [np.median(line_distances(matrix, x1, x2)) for matrix in matrices]
            degrees = [degrees_between(rotation_of(q), R), degrees_between(t, direction)]
            errors.append(pixels + degrees)
        # COLMAP's estimates are rough and random. A transposed or inverted one is off by far more.
        np.testing.assert_array_less(np.median(errors, axis=0), [2, 2, 3, 10])

    def test_with_known_cameras(self):
        self.assert_reconstructs(True)
        self.assert_conventions()
        ours = contents(self.path)
        self.run_their_matcher()
        self.assertEqual(contents(self.path), ours)

    def test_with_unknown_cameras(self):
        guess = np.array([768.0, 320, 240, 0]).tobytes()
        query(self.path, "UPDATE cameras SET prior_focal_length = 0, params = ?", guess)
        self.assert_reconstructs(False)
        self.assertEqual(
            len(pairs_of(self.path, "qvec IS NULL AND tvec IS NULL AND E IS NULL")), 10
        )

    def test_with_fewer_matches(self):
        self.assert_reconstructs(True, "--max-matches=100")

    def test_with_the_matches_of_another_program_and_no_descriptors(self):
        self.run_their_matcher()
        for table in ("descriptors", "two_view_geometries"):
            query(self.path, f"DELETE FROM {table}")
        self.assert_reconstructs(True)

    def test_pairs_that_colmap_matched_again_are_left_alone(self):
        self.run_command("--keep-inconsistent")
        colmap("database_cleaner", {"database_path": self.path, "type": "matches"})
        self.run_their_matcher()
        self.assert_conventions()
        theirs = contents(self.path)
        self.assertIn(": 0 pairs match", self.run_command())
        self.assertEqual(contents(self.path), theirs)
