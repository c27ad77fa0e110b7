"""Tests that a wheel stands alone. scripts/wheel installs it, for a Python without cv2."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

WHEEL = Path(sys.argv[1])
SYSTEM_OPENCV = sorted(Path("/usr/lib").glob("*/libopencv_*.so.*"))

# Prints the errors in degrees of the pose between two images, then the OpenCV libraries in the
# process. The camera moves sideways before a wavy wall.
POSE = """
import numpy as np, svmcv
rng = np.random.default_rng(1)
K = np.array([[500, 0, 320], [0, 500, 240], [0, 0, 1.0]])
R, t = np.eye(3), np.array([-1.0, 0, 0])
y, x = np.indices((480, 640))
waves = rng.uniform((-0.5, -0.5, 0), (0.5, 0.5, 7), (100, 3))
disparity = 30 + 10 * np.sin(x / 90) + 8 * np.cos(y / 70)
images = (sum(np.sin(a * u + b * y + c) for a, b, c in waves) for u in (x - disparity, x))
filter = svmcv.CorrespondenceViewFilter.create(svmcv.METHOD_RIGID)
filter.setCameras(K, None, K, None)
views = filter.matchImages(*images)
cosines = (np.trace(views.getRotation() @ R.T) - 1) / 2, views.getTranslation().ravel() @ t
print(*np.degrees(np.arccos(np.clip(cosines, -1, 1))))
print(*{line.split("/")[-1].strip() for line in open("/proc/self/maps") if "libopencv" in line})
"""


class Wheel(unittest.TestCase):
    def libraries_after_a_pose(self, preamble="", **environment):
        command = [sys.executable, "-c", preamble + POSE]
        output = subprocess.check_output(command, env=os.environ | environment, text=True)
        errors, libraries = output.split("\n")[:2]
        self.assertLess(max(map(float, errors.split())), 1)
        return libraries.split()

    def test_gives_a_pose_without_opencv(self):
        self.assertIsNone(importlib.util.find_spec("cv2"))
        # The loader would meet these empty files before the system's libraries, and give up.
        with tempfile.TemporaryDirectory() as folder:
            for library in SYSTEM_OPENCV:
                Path(folder, library.name).touch()
            self.assertEqual(self.libraries_after_a_pose(LD_LIBRARY_PATH=folder), [])

    def test_gives_a_pose_beside_an_opencv_with_the_same_symbols(self):
        ml = next(library for library in SYSTEM_OPENCV if "_ml." in library.name)
        preamble = f"import ctypes; ctypes.CDLL('{ml}', ctypes.RTLD_GLOBAL)"
        self.assertNotEqual(self.libraries_after_a_pose(preamble), [])

    def test_shares_no_symbol_of_opencv(self):
        extension = importlib.util.find_spec("svmcv._svmcv").origin
        symbols = subprocess.check_output(["nm", "-D", extension], text=True).split()
        self.assertIn("PyInit__svmcv", symbols)
        self.assertEqual([name for name in symbols if name.startswith(("_ZN2cv", "_ZNK2cv"))], [])

    def test_is_small_and_tagged(self):
        self.assertLess(WHEEL.stat().st_size, 10e6)
        self.assertIn("manylinux", WHEEL.name)

    def test_holds_the_licences(self):
        with zipfile.ZipFile(WHEEL) as archive:
            names = {name.partition(".dist-info/licenses/")[2] for name in archive.namelist()}
        self.assertLessEqual({"LICENSE", "opencv/LICENSE", "opencv/NOTICES"}, names)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
