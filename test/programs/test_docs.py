"""Compiles and runs every code block of README.md and the pages under doc/, and follows every link.

doc/building.md says what a block may assume. scripts/test-docs sets the environment.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("doc/**/*.md")])
FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)

PYTHON_GIVEN = """
import cv2, numpy as np, svmcv
image1, image2 = (cv2.imread(cv2.samples.findFile(f"graf{i}.png"), 0) for i in (1, 3))
keypoints1, descriptors1 = cv2.SIFT.create().detectAndCompute(image1, None)
keypoints2, descriptors2 = cv2.SIFT.create().detectAndCompute(image2, None)
knnMatches = cv2.BFMatcher().knnMatch(descriptors1, descriptors2, 2)
matches = [row[0] for row in knnMatches]
points1 = np.float32([keypoints1[m.queryIdx].pt for m in matches])
points2 = np.float32([keypoints2[m.trainIdx].pt for m in matches])
filter = svmcv.CorrespondenceViewFilter.create()
views, _ = filter.filter(points1, points2)
"""

CPP_GIVEN = """
#include <opencv2/opencv.hpp>
#include <opencv2/svmcv.hpp>
using namespace cv;
int main()
{
    Mat image1 = imread(samples::findFile("graf1.png"), IMREAD_GRAYSCALE), descriptors1;
    Mat image2 = imread(samples::findFile("graf3.png"), IMREAD_GRAYSCALE), descriptors2;
    std::vector<KeyPoint> keypoints1, keypoints2;
    SIFT::create()->detectAndCompute(image1, noArray(), keypoints1, descriptors1);
    SIFT::create()->detectAndCompute(image2, noArray(), keypoints2, descriptors2);
    std::vector<std::vector<DMatch>> knnMatches;
    BFMatcher().knnMatch(descriptors1, descriptors2, knnMatches, 2);
    std::vector<DMatch> matches;
    std::vector<Point2f> points1, points2;
    for (const auto& row : knnMatches)
    {
        matches.push_back(row[0]);
        points1.push_back(keypoints1[row[0].queryIdx].pt);
        points2.push_back(keypoints2[row[0].trainIdx].pt);
    }
    auto views = svmcv::findCorrespondenceViews(points1, points2);
"""


def blocks(language=None):
    """Yields the page, first line and code of each block, or its language if none is asked for."""
    for page in PAGES:
        text = page.read_text()
        for block in FENCE.finditer(text):
            if language in (None, block[1]):
                yield page, text.count("\n", 0, block.start(2)) + 1, block[2 if language else 1]


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    """Returns the names by which GitHub links to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(script):
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in script.splitlines())
    return [line for line in lines if line]


class Docs(unittest.TestCase):
    def run_command(self, *command, cwd=ROOT):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-6000:])

    def test_every_block_has_a_known_language(self):
        for page, line, language in blocks():
            known = ("cpp", "python", "sh", "cmake", "text", "yaml", "json")
            self.assertIn(language, known, f"{page}:{line}")

    def test_links_lead_to_files(self):
        for page in PAGES:
            prose = re.sub("`[^`]*`", "", prose_of(page))
            for target in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', prose):
                self.assertTrue((page.parent / target).exists(), f"{page} links to {target}")

    def test_links_lead_to_headings(self) -> None:
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]*)\)", prose_of(page)):
                self.assertIn(anchor, anchors_of(page.parent / target if target else page), page)

    def test_the_tutorial_has_its_pictures(self):
        tutorial = (ROOT / "tutorials/svmcv.markdown").read_text()
        for picture in re.findall(r"!\[.*\]\((.*)\)", tutorial):
            self.assertTrue((ROOT / "doc/pics" / picture).exists(), picture)

    def test_cmake_is_that_of_the_sample_project(self):
        project = commands((ROOT / "samples/cmake_project/CMakeLists.txt").read_text())
        for page, line, code in blocks("cmake"):
            self.assertLessEqual(set(commands(code)), set(project), f"{page}:{line}")

    def test_commands_run(self):
        done = set(commands((ROOT / ".ci/run").read_text()))
        for page, line, code in blocks("sh"):
            script = "\n".join(command for command in commands(code) if command not in done)
            with self.subTest(f"{page}:{line}"):
                self.run_command("bash", "-eo", "pipefail", "-c", script)

    def test_python_runs(self):
        program = PYTHON_GIVEN + "given = dict(globals())\n"
        for page, line, code in blocks("python"):
            source = "\n" * (line - 1) + code
            program += "given['filter'] = svmcv.CorrespondenceViewFilter.create()\n"
            program += f"exec(compile({source!r}, {str(page)!r}, 'exec'), dict(given))\n"
        with tempfile.TemporaryDirectory() as folder:
            self.run_command(sys.executable, "-c", program, cwd=folder)

    def test_cpp_runs(self):
        include = re.compile(r"^#include.*", re.MULTILINE)
        head, body = "", ""
        for page, line, code in blocks("cpp"):
            head += "".join(f"{directive}\n" for directive in include.findall(code))
            body += "[=]() mutable { auto filter = svmcv::CorrespondenceViewFilter::create(); {\n"
            body += f'#line {line} "{page}"\n{include.sub("", code)}}} }}();\n'
        build = Path(os.environ["SVMCV_BUILD"])
        (build / "doc_snippets.cpp").write_text(head + CPP_GIVEN + body + "}\n")
        self.run_command("cmake", "--build", build, "--target", "svmcv_doc_snippets")
        with tempfile.TemporaryDirectory() as folder:
            self.run_command(build / "bin/svmcv_doc_snippets", cwd=folder)


if __name__ == "__main__":
    unittest.main()
