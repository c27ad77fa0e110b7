"""Times two builds of the package on one thread: time_wheel.py SYSTEM_FOLDER WHEEL_FOLDER."""

import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable

import cv2
import numpy as np

ROUNDS = 3  # the builds take turns, so that both meet the same load
REPEATS = 5


def time_calls() -> dict[str, float]:
    """The least CPU time of each call in milliseconds, on SIFT features of a real pair."""
    import svmcv

    svmcv.setNumThreads(1)
    image1, image2 = (cv2.imread(cv2.samples.findFile(f"graf{i}.png"), 0) for i in (1, 3))
    assert image1 is not None and image2 is not None
    sift = cv2.SIFT.create()
    features1, features2 = (sift.detectAndCompute(image, None) for image in (image1, image2))
    matches = cv2.BFMatcher().match(features1[1], features2[1])
    src = np.array([features1[0][match.queryIdx].pt for match in matches])
    dst = np.array([features2[0][match.trainIdx].pt for match in matches])
    camera = np.array([[800.0, 0, 400], [0, 800, 320], [0, 0, 1]])
    filter = svmcv.CorrespondenceViewFilter.create()
    views, _ = filter.filter(src, dst)
    calls: dict[str, Callable[[], object]] = {
        "filter": lambda: filter.filter(src, dst),
        "homography": lambda: svmcv.findCorrespondenceViews(src, dst, svmcv.METHOD_HOMOGRAPHY),
        "pose": lambda: svmcv.findRelativePose(src, dst, camera, None, camera, None),
        "match": lambda: filter.match(*features1, *features2),
        "align": lambda: filter.align(image1, image2, views),
        "matchImages": lambda: svmcv.matchImages(image1, image2),
        "refine": views.refine,
        "refine, seamless": lambda: views.refine(svmcv.REFINE_SEAMLESS),
        "buildMap": lambda: views.buildMap((800, 640)),
    }
    return {
        name: 1000 * min(timeit.repeat(call, timer=time.thread_time, repeat=REPEATS, number=1))
        for name, call in calls.items()
    }


def compare(folders: list[str]) -> None:
    runs: dict[str, list[dict[str, float]]] = {folder: [] for folder in folders}
    for folder in folders * ROUNDS:
        environment = os.environ | {"PYTHONPATH": folder, "OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.check_output([sys.executable, __file__], env=environment)
        runs[folder].append(json.loads(output))
    print("| call | on Debian's OpenCV, ms | wheel, ms | ratio |\n|---|---|---|---|")
    for name in runs[folders[0]][0]:
        system, wheel = (min(run[name] for run in runs[folder]) for folder in folders)
        print(f"| {name} | {system:.2f} | {wheel:.2f} | {wheel / system:.2f} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1:])
    else:
        print(json.dumps(time_calls()))
