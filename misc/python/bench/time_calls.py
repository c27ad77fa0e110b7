"""Times every call through C++, the package svmcv and cv2.svmcv. scripts/bench-python runs it."""

import argparse
import pickle
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
import svmcv
from numpy.typing import NDArray

Call = Callable[[], object]
Scene = dict[str, NDArray[Any]]

ROUTES: dict[str, Any] = {"svmcv": svmcv}
if "svmcv" in vars(cv2):
    ROUTES["cv2.svmcv"] = vars(cv2)["svmcv"]
SIZE = (1920, 1080)
CAMERA = np.array([[1100, 0, 960], [0, 1100, 540], [0, 0, 1.0]])
BUDGET_MS = 30  # for each route in each round; the routes take turns, so noise hits all alike
ROUNDS = 3


def through_lens(points: NDArray[Any]) -> NDArray[Any]:
    centred = (points - (960, 540)) / 1100
    moved: NDArray[Any] = points - 50 * centred * (centred**2).sum(axis=-1, keepdims=True)
    moved[..., 0] += 60 + 25 * np.cos(points[..., 1] / 400)
    return moved


def over_hills(points: NDArray[Any]) -> NDArray[Any]:
    rays = np.c_[points, np.ones(len(points))] @ np.linalg.inv(CAMERA).T
    depths = 6 + 1.5 * np.sin(4 * rays[:, :1]) * np.cos(3 * rays[:, 1:2])
    turn, step = np.array([0, 0.1, 0.02]), np.array([-0.8, 0.1, 0.2])
    return cv2.projectPoints(rays * depths, turn, step, CAMERA, np.zeros(4))[0][:, 0]


@cache
def make_images() -> Scene:
    noise = np.random.default_rng(0).normal(size=SIZE[::-1])
    second = np.clip(128 + 300 * cv2.GaussianBlur(noise, (0, 0), 2), 0, 255).astype(np.uint8)
    x, y = through_lens(np.mgrid[: SIZE[0], : SIZE[1]].T).astype(np.float32).transpose(2, 0, 1)
    first, mask = cv2.remap(second, x, y, cv2.INTER_CUBIC), (x > 400).astype(np.uint8)
    return {"image1": first, "image2": second, "mask": mask}


def central_part(image: NDArray[Any], count: int) -> NDArray[Any]:
    """For the calls on images alone: 320 px wide for few matches, 960 for 2,000, then all."""
    share = np.clip(np.sqrt(count / 8000), 1 / 6, 1)
    top, left = np.rint(np.multiply(image.shape, (1 - share) / 2)).astype(int)
    return image[top : SIZE[1] - top, left : SIZE[0] - left].copy()


def make_scene(count: int, seed: int = 0) -> Scene:
    """Views through a wide lens, of hills and of a plane. 70% of the matches are right."""
    rng = np.random.default_rng(seed)
    src, wrong = rng.uniform(0, SIZE, (2, count, 2))
    right, noise = rng.random((count, 1)) < 0.7, rng.normal(0, 0.5, (count, 2))
    flat = src @ [[0.9, 0.1], [-0.1, 0.9]] + 50, src @ [[0.96, 0.28], [-0.28, 0.96]], src + 50
    dst, depth, plane, turned, shifted = (
        np.where(right, true + noise, wrong).astype(np.float32)
        for true in (through_lens(src), over_hills(src), *flat)
    )
    sizes, angles = rng.uniform(2, 20, (2, count, 1)), rng.uniform(0, 360, (2, count, 1))
    shapes = np.concatenate([sizes, angles], axis=2)
    first, other, a, b, c = rng.integers(0, 256, (5, count, 32), np.uint8)
    return {
        "rows1": np.c_[src, shapes[0]].astype(np.float32),
        "rows2": np.c_[dst, np.where(right, shapes[0], shapes[1])].astype(np.float32),
        "descriptors1": first,
        "descriptors2": np.where(right, first ^ (a & b & c), other),
        "depth": depth,
        "plane": plane,
        "turned": turned,
        "shifted": shifted,
        "camera": CAMERA,
        **make_images(),
        **{f"part{k}": central_part(make_images()[f"image{k}"], count) for k in (1, 2)},
    }


def points_of(scene: Scene) -> list[NDArray[Any]]:
    return [scene[rows][:, :2].copy() for rows in ("rows1", "rows2")]


def calls_of(module: Any, scene: Scene, saved: str) -> dict[str, Call]:
    src, dst = points_of(scene)
    count = len(src)
    keypoints = [[cv2.KeyPoint(*row) for row in scene[k].tolist()] for k in ("rows1", "rows2")]
    matches = [cv2.DMatch(i, i, 1) for i in range(count)]
    knn = [(m, cv2.DMatch(i, (i + 1) % count, 2)) for i, m in enumerate(matches)]
    first, second = scene["descriptors1"], scene["descriptors2"]
    matcher, find = module.CorrespondenceViewFilter.create(), module.findCorrespondenceViews
    views, cameras = find(src, dst)[0], (CAMERA, None) * 2
    pose = module.findRelativePose(src, scene["depth"], *cameras)[0]
    seamless = views.refine(module.REFINE_SEAMLESS)
    index1, index2 = map(module.FeatureIndex.create, keypoints, (first, second))
    images, parts = (scene["image1"], scene["image2"]), (scene["part1"], scene["part2"])
    detector = module.ChannelFeatures.create()
    blobs = detector.detectAndCompute(parts[0], None)[0]
    calls: dict[str, Call] = {
        "findCorrespondenceViews": partial(find, src, dst),
        "METHOD_GLOBAL": partial(find, src, dst, module.METHOD_GLOBAL),
        "METHOD_RIGID": partial(find, src, scene["depth"], module.METHOD_RIGID),
        "METHOD_HOMOGRAPHY": partial(find, src, scene["plane"], module.METHOD_HOMOGRAPHY),
        "METHOD_AFFINE": partial(find, src, scene["plane"], module.METHOD_AFFINE),
        "METHOD_SIMILARITY": partial(find, src, scene["plane"], module.METHOD_SIMILARITY),
        "METHOD_EUCLIDEAN": partial(find, src, scene["turned"], module.METHOD_EUCLIDEAN),
        "METHOD_TRANSLATION": partial(find, src, scene["shifted"], module.METHOD_TRANSLATION),
        "findRelativePose": partial(module.findRelativePose, src, scene["depth"], *cameras),
        "setCameras": lambda: module.CorrespondenceViewFilter.create().setCameras(*cameras),
        "filterMatches": partial(matcher.filterMatches, *keypoints, matches),
        "filterKnnMatches": partial(matcher.filterKnnMatches, *keypoints, knn),
        "match": partial(matcher.match, keypoints[0], first, keypoints[1], second),
        "FeatureIndex.create": partial(module.FeatureIndex.create, keypoints[0], first),
        "getFeatures": index1.getFeatures,
        "match of indexes": partial(matcher.match, index1, index2),
        "align": partial(matcher.align, *images, views),
        "align with masks": partial(matcher.align, *images, views, scene["mask"], scene["mask"]),
        "matchImages": partial(module.matchImages, *parts),
        "detectAndCompute": partial(detector.detectAndCompute, parts[0], None),
        "compute": partial(detector.compute, parts[0], blobs),
        "isAligned": views.isAligned,
        "getPoseCovariance": pose.getPoseCovariance,
        "getRotation": pose.getRotation,
        "getPoses": pose.getPoses,
        "getPoints": views.getPoints,
        "getLabels": views.getLabels,
        "getSheet": partial(views.getSheet, 1),
        "getOutline": views.getOutline,
        "computeResiduals": partial(views.computeResiduals, src, dst),
        "computeDeviations": partial(views.computeDeviations, src),
        "transform": partial(views.transform, src),
        "inverse": views.inverse,
        "refine": views.refine,
        "buildMap": partial(views.buildMap, SIZE),
        "REFINE_SEAMLESS": partial(views.refine, module.REFINE_SEAMLESS),
        "buildMap of a seamless area": partial(seamless.buildMap, (-200, -100, *SIZE)),
        "save": partial(views.save, saved),
        "load": partial(module.CorrespondenceViews.load, saved),
        "findHomography, as cv2's": partial(module.findHomography, src, scene["plane"]),
        "findFundamentalMat, as cv2's": partial(module.findFundamentalMat, src, scene["depth"]),
        "estimateAffine2D, as cv2's": partial(module.estimateAffine2D, src, scene["plane"]),
        "estimateAffinePartial2D, as cv2's": partial(
            module.estimateAffinePartial2D, src, scene["plane"]
        ),
        "views, pickled and back": lambda: pickle.loads(pickle.dumps(views)),
        "index, pickled and back": lambda: pickle.loads(pickle.dumps(index1)),
    }
    if module is svmcv:
        pairs = np.arange(count).repeat(2).reshape(-1, 2)
        rows = scene["rows1"], scene["rows2"]
        calls["filterMatches, arrays"] = partial(matcher.filterMatches, *rows, pairs)
        indexes = map(module.FeatureIndex.create, rows, (first, second))
        calls["match of indexes, arrays"] = partial(matcher.match, *indexes)
    return calls


def best_ms(call: Call, clock: Callable[[], float] = time.process_time) -> float:
    """Repeats a short call until the cost of reading the clock no longer counts."""
    best, total, repeats = np.inf, 0.0, 1
    while total < BUDGET_MS:
        start = clock()
        for _ in range(repeats):
            call()
        elapsed = 1e3 * (clock() - start)
        total += elapsed
        if elapsed < BUDGET_MS / 30:
            repeats *= 2
        else:
            best = min(best, elapsed / repeats)
    return best


@contextmanager
def cpp_timer(program: str, scene: Scene, folder: str) -> Iterator[Callable[[str], float]]:
    path = f"{folder}/scene.yml"
    storage = cv2.FileStorage(path, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_BASE64)
    for name, array in scene.items():
        storage.write(name, array)
    storage.release()
    command, pipe = [program, path, f"{folder}/views.yml"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:

        def time_call(name: str) -> float:
            assert process.stdout
            print(BUDGET_MS, name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield time_call


def time_calls(program: str, count: int, pattern: str) -> dict[str, list[float]]:
    """Milliseconds by call, for C++ and then each route. NaN where there is no such call."""
    scene = make_scene(count, seed=count)
    times = {}
    with tempfile.TemporaryDirectory() as folder, cpp_timer(program, scene, folder) as time_cpp:
        routes = [calls_of(module, scene, f"{folder}/views.yml") for module in ROUTES.values()]
        for name in filter(re.compile(pattern).search, routes[0]):
            rounds = [
                [np.nan if "," in name else time_cpp(name)]
                + [best_ms(calls[name]) if name in calls else np.nan for calls in routes]
                for _ in range(ROUNDS)
            ]
            times[name] = np.min(rounds, axis=0).tolist()
    return times


def speedup_on_two_threads(module: Any) -> float:
    pairs = [points_of(make_scene(2000, seed)) for seed in range(400)]

    def filter_all(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(module.findCorrespondenceViews, *zip(*pairs, strict=True)))

    rounds = [
        [best_ms(partial(filter_all, threads), time.perf_counter) for threads in (1, 2)]
        for _ in range(15)
    ]
    one, two = np.min(rounds, axis=0)
    return float(one / two)


def format_ms(ms: float) -> str:
    digits = np.format_float_positional(ms, precision=3, fractional=False, trim="-")
    return "-" if np.isnan(ms) else "<0.001" if ms < 0.001 else digits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of svmcv_time_calls")
    parser.add_argument("counts", nargs="*", type=int, default=[50, 2000, 50000])
    parser.add_argument("--calls", default="", help="a pattern of the calls to time")
    args = parser.parse_intermixed_args()
    cv2.setNumThreads(1)
    svmcv.setNumThreads(1)

    columns = [time_calls(args.program, count, args.calls) for count in args.counts]
    print("Milliseconds of CPU time on one thread: C++ /", " / ".join(ROUTES), "\n")
    print("| call |", " | ".join(f"{count:,} matches" for count in args.counts), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        cells = (" / ".join(map(format_ms, column[name])) for column in columns)
        print(f"| {name} |", " | ".join(cells), "|")

    if args.calls:
        return
    print()
    cpp, *times = time_calls(args.program, 1000, "^findC")["findCorrespondenceViews"]
    for (name, module), ms in zip(ROUTES.items(), times, strict=True):
        print(f"{name}: {ms / cpp - 1:+.1%} on C++'s {cpp:.3f} ms at 1,000 matches;", end=" ")
        print(f"two threads are {speedup_on_two_threads(module):.2f} times as fast as one")


if __name__ == "__main__":
    main()
