"""Tests that a wheel stands alone: test_wheel.py WHEEL SYSROOT_OF_GLIBC_2_28.

scripts/wheel installs it first, for a Python without cv2.
"""

import importlib.metadata
import importlib.util
import os
import platform
import re
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

WHEEL, SYSROOT = map(Path, sys.argv[1:])
EXTENSION = importlib.util.find_spec("svmcv._svmcv").origin
# The newest versions of symbols that manylinux_2_28 allows, of the libraries that the wheel loads.
NEWEST = {"GLIBC": (2, 28), "GCC": (7, 0, 0), "ZLIB": (1, 2, 9)}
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


def read_elf(option):
    return subprocess.check_output(["readelf", "--wide", option, EXTENSION], text=True)


class Wheel(unittest.TestCase):
    def libraries_after_a_pose(self, preamble="", loader=(), **environment):
        command = [*loader, sys.executable, "-c", preamble + POSE]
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

    def test_gives_a_pose_on_glibc_2_28(self):
        libraries = SYSROOT / "lib64"
        loader = [next(libraries.glob("ld-linux*")), "--library-path", libraries]
        preamble = "import os; assert os.confstr('CS_GNU_LIBC_VERSION') == 'glibc 2.28'"
        self.assertEqual(self.libraries_after_a_pose(preamble, loader), [])

    def test_needs_no_newer_symbol_than_its_tag_allows(self):
        needed = re.findall(r"Name: ([A-Z]+)_([\d.]+)", read_elf("--version-info"))
        self.assertIn("GLIBC", dict(needed))
        for library, version in needed:
            self.assertIn(library, NEWEST)
            self.assertLessEqual(tuple(map(int, version.split("."))), NEWEST[library], library)

    def test_has_no_run_path(self):
        self.assertNotRegex(read_elf("--dynamic"), "RPATH|RUNPATH")

    def test_shares_no_symbol_of_opencv_or_the_cpp_library(self):
        symbols = subprocess.check_output(["nm", "-D", EXTENSION], text=True)
        self.assertEqual(re.findall(r"^\w+ \w (\S+)", symbols, re.MULTILINE), ["PyInit__svmcv"])
        self.assertNotRegex(symbols, " _Z")

    def test_holds_the_kernels_of_each_instruction_set(self):
        code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", EXTENSION])
        # OpenCV's own dispatch stops at AVX2, so only svmcv has AVX-512's registers.
        self.assertTrue(b"%zmm" in code and b"%ymm" in code)

    def test_is_small_and_tagged(self):
        import svmcv

        self.assertLess(WHEEL.stat().st_size, 10e6)
        self.assertEqual(importlib.metadata.version("svmcv"), svmcv.__version__)
        _, version, _, _, tag = WHEEL.stem.split("-")
        self.assertEqual(version, svmcv.__version__)
        self.assertEqual(tag, f"manylinux_2_28_{platform.machine()}")

    def test_holds_the_licences(self):
        with zipfile.ZipFile(WHEEL) as archive:
            names = {name.partition(".dist-info/licenses/")[2] for name in archive.namelist()}
        self.assertLessEqual({"LICENSE", "opencv/LICENSE", "opencv/NOTICES"}, names)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
