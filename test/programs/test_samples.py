"""Runs the C++ samples in the folder SVMCV_BIN as a user would, and checks what they write."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np
from numpy.testing import assert_allclose

DATA = Path(os.environ["OPENCV_SAMPLES_DATA_PATH"])
GRAF = [DATA / "graf1.png", DATA / "graf3.png"]
SAMPLES = (
    "filter_matches estimate_pose register_images stitch_images find_copies replace_estimators"
)
DONE, NO_MATCH, BAD_CALL = range(3)


def numbers(text):
    return np.array(re.findall(r"-?\d+\.?\d*", text), float)


def matrix_after(title, printed):
    """The rows of numbers below the line that starts with this title."""
    rows = re.search(rf"^{title}.*:\n((?: .*\n)+)", printed, re.MULTILINE)[1]
    return np.loadtxt(rows.splitlines())


def true_graffiti_homography():
    storage = cv2.FileStorage(str(DATA / "H1to3p.xml"), cv2.FILE_STORAGE_READ)
    return storage.getFirstTopLevelNode().mat()


def distance_between(homography, truth):
    """The mean distance in pixels over the middle of an image of 800 x 640."""
    grid = np.mgrid[150:700:50, 100:500:50].reshape(2, -1).T[None].astype(float)
    steps = cv2.perspectiveTransform(grid, homography) - cv2.perspectiveTransform(grid, truth)
    return np.hypot(*steps[0].T).mean()


def waved(image, amplitude):
    y, x = np.indices(image.shape[:2], np.float32)
    across, down = amplitude * np.sin(y / 90), amplitude * np.sin(x / 90)
    return cv2.remap(image, x + across, y + down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


class Samples(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_sample(self, name, *arguments, status=DONE):
        program = Path(os.environ["SVMCV_BIN"], f"example_svmcv_{name}")
        done = subprocess.run(
            [program, *arguments], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr if status == BAD_CALL else done.stdout

    def read(self, name):
        return cv2.imread(str(self.folder / name), cv2.IMREAD_UNCHANGED)

    def write(self, name, image):
        cv2.imwrite(str(self.folder / name), image)
        return name

    def stereo_pair(self):
        images = {side: cv2.imread(str(DATA / f"aloe{side}.jpg")) for side in "LR"}
        return [self.write(f"{side}.png", cv2.pyrDown(image)) for side, image in images.items()]

    def test_the_kept_matches_follow_the_true_homography(self):
        truth = true_graffiti_homography()
        for option in ("--detector=sift", "--detector=orb", "--method=rigid", "--threshold=2"):
            with self.subTest(option):
                printed = self.run_sample("filter_matches", option, "--csv=kept.csv")
                kept = np.loadtxt(self.folder / "kept.csv", delimiter=",", skiprows=1)
                self.assertIn(f" {len(kept)} kept", printed)
                errors = cv2.perspectiveTransform(kept[None, :, :2], truth)[0] - kept[:, 2:4]
                self.assertGreater(len(kept), 400)
                self.assertGreater(np.mean(np.hypot(*errors.T) < 10), 0.95)
                self.assertEqual(self.read("svmcv_matches.jpg").shape[1], 1600)

    def test_each_job_prints_the_homography_of_a_wall(self):
        jobs = (["filter_matches", "--method=homography"], ["register_images"], ["stitch_images"])
        for job in jobs:
            with self.subTest(job[0]):
                found = matrix_after("Homography", self.run_sample(*job, *GRAF))
                self.assertLess(distance_between(found, true_graffiti_homography()), 2)

    def test_deep_images_give_what_their_bytes_give(self):
        def hot(image):
            image[0, 0] = 65535
            return image

        def with_holes(image):
            image[:9, :9] = np.nan
            return image

        box, scene = (cv2.imread(str(DATA / name), 0) for name in ("box.png", "box_in_scene.png"))
        printed = self.run_sample("find_copies")
        expected = numbers(re.search(r"\[.*", printed)[0])
        kinds = {
            "10-bit.png": lambda image: image.astype(np.uint16) * 4,
            "12-bit-colour.png": lambda image: np.dstack([image.astype(np.uint16) * 16] * 3),
            "12-bit-hot-pixel.tif": lambda image: hot(image.astype(np.uint16) * 16),
            "narrow-band.png": lambda image: image.astype(np.uint16) + 30000,
            "16-bit.png": lambda image: image.astype(np.uint16) * 257,
            "float.tif": lambda image: with_holes(image.astype(np.float32) / 255),
        }
        for name, deepen in kinds.items():
            with self.subTest(name):
                pair = self.write(f"1-{name}", deepen(box)), self.write(f"2-{name}", deepen(scene))
                printed = self.run_sample("find_copies", *pair)
                assert_allclose(numbers(re.search(r"\[.*", printed)[0]), expected, atol=4)

    def test_a_warped_image_keeps_its_depth(self):
        image = cv2.imread(str(DATA / "box.png"), 0).astype(np.uint16) * 16
        pair = self.write("1.png", image[:-9, :-7]), self.write("2.png", image[9:, 7:])
        self.run_sample("register_images", *pair)
        warped = self.read("svmcv_warped.png")
        self.assertEqual(warped.dtype, np.uint16)
        self.assertGreater(cv2.PSNR(warped[20:, 20:], image[20:-9, 20:-7], 4095), 35)

    def test_unrelated_and_blank_images_do_not_match(self):
        self.write("blank.png", np.zeros((50, 50), np.uint16))
        box = DATA / "box.png"
        for name in SAMPLES.split():
            for pair in ((box, DATA / "home.jpg"), (box, "blank.png"), ("blank.png", box)):
                with self.subTest(name=name, pair=pair):
                    self.assertIn("do not match", self.run_sample(name, *pair, status=NO_MATCH))

    def test_a_bad_call_says_what_is_wrong(self):
        (self.folder / "text.png").write_text("not an image")
        box = DATA / "box.png"
        calls = {
            "cannot read the image absent.png": ["absent.png", box],
            "cannot read the image text.png": [box, "text.png"],
            "give two images": [box],
            "cannot use --treshold=3": [box, box, "--treshold=3"],
            "cannot use --threshold;": [box, box, "--threshold", "3"],
            "--threshold cannot be 'wide'": [box, box, "--threshold=wide"],
            "--threshold cannot be '1,5'": [box, box, "--threshold=1,5"],
            "threshold": [box, box, "--threshold=-1"],
            "--method must be": [box, box, "--method=ransac"],
            "--detector must be": [box, box, "--detector=surf"],
            "cannot write the image absent/a.png": [box, box, "--picture=absent/a.png"],
            "cannot write absent/a.csv": [box, box, "--csv=absent/a.csv"],
        }
        for message, arguments in calls.items():
            with self.subTest(message):
                self.assertIn(
                    message, self.run_sample("filter_matches", *arguments, status=BAD_CALL)
                )

    def test_an_input_is_never_overwritten(self):
        mine = Path(shutil.copy(DATA / "box.png", self.folder))
        for option in ("--picture=./box.png", "--csv=box.png"):
            printed = self.run_sample("filter_matches", mine, mine, option, status=BAD_CALL)
            self.assertIn("would overwrite", printed)
        self.assertEqual(mine.read_bytes(), (DATA / "box.png").read_bytes())

    def test_a_stereo_pair_gives_a_sideways_pose(self):
        pair = self.stereo_pair()
        for focal in ("--focal=0", "--focal=900"):
            with self.subTest(focal):
                printed = self.run_sample("estimate_pose", *pair, focal)
                degrees, sideways, _, _ = numbers(re.search("rotation.*", printed)[0])
                self.assertLess(degrees, 3)
                self.assertLess(sideways, -0.95)
                a, b, c = matrix_after("Fundamental matrix", printed) @ [300, 200, 1]
                self.assertAlmostEqual(-(a * 270 + c) / b, 200, delta=1)
                self.assertEqual(self.read("svmcv_epipolar.jpg").shape, (555, 1282, 3))

    def test_a_rotating_camera_gives_a_rotation_alone(self):
        image = cv2.imread(str(GRAF[0]))
        camera = np.array([[700, 0, 399.5], [0, 700, 319.5], [0, 0, 1]])
        turn = camera @ cv2.Rodrigues(np.radians([0.0, 8, 0]))[0] @ np.linalg.inv(camera)
        turned = self.write("turned.png", cv2.warpPerspective(image, turn, (800, 640)))
        printed = self.run_sample("estimate_pose", GRAF[0], turned, "--focal=700")
        self.assertIn("rotation 8.0 degrees, no translation", printed)
        self.assertLess(distance_between(matrix_after("Homography", printed), turn), 0.2)
        self.assertEqual(self.read("svmcv_epipolar.jpg").shape, (640, 1600, 3))

    def test_the_three_matrix_methods_give_a_similarity_back(self):
        truth = np.vstack([cv2.getRotationMatrix2D((400, 320), 25, 0.8), [0, 0, 1]])
        turned = cv2.warpPerspective(cv2.imread(str(GRAF[0])), truth, (800, 640))
        printed = self.run_sample("replace_estimators", GRAF[0], self.write("turned.png", turned))
        for method in ("METHOD_HOMOGRAPHY", "METHOD_AFFINE", "METHOD_SIMILARITY"):
            with self.subTest(method):
                self.assertLess(distance_between(matrix_after(method, printed), truth), 0.5)
        self.assertIn("METHOD_RIGID: no matrix", printed)

    def test_one_call_gives_the_pose_of_a_stereo_pair(self):
        printed = self.run_sample("replace_estimators", *self.stereo_pair())
        pose = matrix_after("findRelativePose", printed)
        assert_allclose(pose, np.c_[np.eye(3), [-1, 0, 0]], atol=0.05)

    def test_stitching_joins_two_parts_of_which_one_is_bent(self):
        image = cv2.imread(str(GRAF[0]))
        pair = self.write("1.png", image[:, 300:]), self.write("2.png", waved(image, 6)[:, :560])
        printed = self.run_sample("stitch_images", *pair, "--picture=both.png")
        left, top, width, height = numbers(re.search("lies at.*", printed)[0]).astype(int)
        both = self.read("both.png")
        self.assertEqual(both.shape, (height, width, 3))
        assert_allclose([left, width, height], [300, 800, 640], atol=40)
        self.assertGreater(cv2.PSNR(both[top : top + 640, left : left + 500], image[:, 300:]), 30)
        beyond = both[top + 60 : top + 580, left - 200 : left]
        self.assertAlmostEqual(beyond.mean(), image[60:580, 100:300].mean(), delta=5)

    def test_the_stitcher_joins_the_views_of_a_turning_camera(self):
        image = cv2.imread(str(GRAF[0]))
        wide, narrow = (
            np.array([[700, 0, x], [0, 700, y], [0, 0, 1]]) for x, y in ((400, 320), (200, 200))
        )
        pair = []
        for degrees in (-7.0, 7.0):
            turn = narrow @ cv2.Rodrigues(np.radians([0, degrees, 0]))[0] @ np.linalg.inv(wide)
            pair.append(
                self.write(f"{len(pair)}.png", cv2.warpPerspective(image, turn, (400, 400)))
            )
        printed = self.run_sample("stitch_images", *pair, "--panorama=all.png")
        self.assertAlmostEqual(numbers(re.search("focal length.*", printed)[0])[0], 700, delta=35)
        # The field of each view is 31.9 degrees wide.
        self.assertAlmostEqual(self.read("all.png").shape[1], 700 * np.radians(45.9), delta=20)

    def test_registration_undoes_a_wave(self):
        image = cv2.imread(str(GRAF[0]))
        bent = waved(image, 12)
        self.run_sample("register_images", GRAF[0], self.write("waved.png", bent))
        middle = np.s_[60:-60, 60:-60]
        self.assertLess(cv2.PSNR(image[middle], bent[middle]), 15)
        self.assertGreater(cv2.PSNR(image[middle], self.read("svmcv_warped.png")[middle]), 28)
        overlay = self.read("svmcv_overlay.jpg")[middle]
        self.assertGreater(cv2.PSNR(overlay[..., 0].copy(), overlay[..., 1].copy()), 28)
        before, after = np.hsplit(self.read("svmcv_before_after.jpg")[100:-60].astype(int), 2)
        tints = [np.abs(half[:, 60:-60, 0] - half[:, 60:-60, 1]).mean() for half in (before, after)]
        self.assertGreater(tints[0], 5 * tints[1])

    def test_every_copy_is_outlined(self):
        box, scene = cv2.imread(str(DATA / "box.png")), cv2.imread(str(DATA / "building.jpg"))
        height, width = box.shape[:2]
        places = [(20, 30), (180, 340), (500, 60)]
        for x, y in places:
            scene[y : y + height, x : x + width] = box
        printed = self.run_sample("find_copies", DATA / "box.png", self.write("scene.png", scene))
        outlines = sorted(numbers(line).tolist() for line in re.findall(r"\[.*", printed))
        expected = [[x, y, x + width, y, x + width, y + height, x, y + height] for x, y in places]
        assert_allclose(outlines, expected, atol=3)


if __name__ == "__main__":
    unittest.main()
