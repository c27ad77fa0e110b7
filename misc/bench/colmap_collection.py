"""Scores svmcv-colmap beside COLMAP's matcher, on images with known cameras.

doc/results.md defines the scores. scripts/bench-colmap builds what this needs, and runs it.
"""

import argparse
import csv
import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Pose = tuple[Array, Array]  # R and t of x = R X + t

MAX_IMAGES = 2147483647  # the base of COLMAP's pair_id
LINE_DISTANCE = 2  # pixels, within which a match is on its true line
FALSE_SHARE = 0.2  # a pair with a smaller share of such matches is false
FEWER_MATCHES = "--max-matches=300"
EXTRACTION = {
    "SiftExtraction.max_num_features": 4096,
    "SiftExtraction.use_gpu": 0,
    "SiftExtraction.num_threads": 1,
}


@dataclass(frozen=True)
class Truth:
    K: Array  # in COLMAP's pixels
    R: Array
    t: Array


def read_truth(folder: Path) -> dict[str, Truth]:
    truth = {}
    with (folder / "cameras.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            fx, fy, cx, cy, *pose = map(float, numbers)
            K = np.array([[fx, 0, cx + 0.5], [0, fy, cy + 0.5], [0, 0, 1]])
            truth[name] = Truth(K, np.reshape(pose[:9], (3, 3)), np.array(pose[9:]))
    return truth


def run(*command: str | Path) -> float:
    """Returns the seconds of processor time that the command took."""
    single = dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    before = os.times()
    done = subprocess.run(command, capture_output=True, text=True, env=single)
    after = os.times()
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return sum(after[2:4]) - sum(before[2:4])


def colmap(command: str, options: dict[str, object]) -> float:
    return run("colmap", command, *(f"--{name}={value}" for name, value in options.items()))


def svmcv_colmap(database: Path, *options: str) -> float:
    return run(sys.executable, "-m", "svmcv.colmap", database, "--threads=1", *options)


def run_colmap(folder: Path, K: Array | None, into: Path) -> None:
    """Leaves features.db, matched.db and the matcher's time."""
    print("Running COLMAP's extractor and matcher, which takes minutes.", file=sys.stderr)
    shutil.rmtree(into, ignore_errors=True)
    into.mkdir(parents=True)
    options: dict[str, object] = {
        "database_path": into / "features.db",
        "image_path": folder / "images",
        "ImageReader.single_camera": 1,
        **EXTRACTION,
    }
    if K is not None:
        options["ImageReader.camera_model"] = "PINHOLE"
        options["ImageReader.camera_params"] = ",".join(map(str, K[[0, 1, 0, 1], [0, 1, 2, 2]]))
    colmap("feature_extractor", options)
    shutil.copy(into / "features.db", into / "matched.db")
    options = {"SiftMatching.use_gpu": 0, "SiftMatching.num_threads": 1}
    seconds = colmap("exhaustive_matcher", {"database_path": into / "matched.db", **options})
    (into / "seconds").write_text(str(seconds))


def score_pairs(path: Path, truth: dict[str, Truth]) -> dict[tuple[str, str], tuple[int, float]]:
    """Returns each verified pair's matches, and their share on the true lines."""
    scores = {}
    with closing(sqlite3.connect(path)) as database:
        names = dict(database.execute("SELECT image_id, name FROM images"))
        points = {
            image: np.column_stack([np.frombuffer(data, "f4").reshape(n, -1)[:, :2], np.ones(n)])
            for image, n, data in database.execute(
                "SELECT image_id, rows, data FROM keypoints WHERE rows > 0"
            )
        }
        for pair, data in database.execute(
            "SELECT pair_id, data FROM two_view_geometries WHERE rows > 0"
        ):
            i, j = divmod(pair, MAX_IMAGES)
            matches = np.frombuffer(data, np.uint32).reshape(-1, 2)
            x1, x2 = points[i][matches[:, 0]], points[j][matches[:, 1]]
            errors = sampson_errors(truth[names[i]], truth[names[j]], x1, x2)
            scores[names[i], names[j]] = len(matches), float(np.mean(errors < LINE_DISTANCE))
    return scores


def sampson_errors(a: Truth, b: Truth, x1: Array, x2: Array) -> Array:
    R = b.R @ a.R.T
    F = np.linalg.inv(b.K).T @ np.cross(b.t - R @ a.t, R.T).T @ np.linalg.inv(a.K)
    lines2, lines1 = x1 @ F.T, x2 @ F
    slope = np.sqrt((lines1[:, :2] ** 2 + lines2[:, :2] ** 2).sum(1))
    return np.asarray(abs((x2 * lines2).sum(1)) / slope)


def map_poses(database: Path, images: Path, is_calibrated: bool) -> tuple[dict[str, Pose], float]:
    """Runs the mapper. Returns its largest model's poses, and its time."""
    largest: dict[str, Pose] = {}
    with tempfile.TemporaryDirectory() as output:
        options = {"database_path": database, "image_path": images, "output_path": output}
        settings = {"Mapper.num_threads": 1, "Mapper.extract_colors": 0, "Mapper.min_model_size": 3}
        settings["Mapper.ba_refine_focal_length"] = int(not is_calibrated)
        seconds = colmap("mapper", {**options, **settings})
        for model in Path(output).iterdir():
            paths = {"input_path": model, "output_path": model}
            colmap("model_converter", {**paths, "output_type": "TXT"})
            lines = (model / "images.txt").read_text().splitlines()
            poses = {}
            for line in [line for line in lines if not line.startswith("#")][::2]:
                *numbers, _, name = line.split(" ", 9)[1:]
                w, v, t = float(numbers[0]), *np.array(numbers[1:], float).reshape(2, 3)
                cross = np.cross(np.eye(3), v)
                poses[name] = np.eye(3) + 2 * w * cross + 2 * cross @ cross, t
            largest = max(largest, poses, key=len)
    return largest, seconds


def camera_error(poses: dict[str, Pose], truth: dict[str, Truth]) -> float:
    """The mean distance from the true centres, after the least-squares similarity (Umeyama)."""
    if len(poses) < 3:
        return np.inf
    found = np.array([-R.T @ t for R, t in poses.values()])
    true = np.array([-truth[name].R.T @ truth[name].t for name in poses])
    found, true = found - found.mean(0), true - true.mean(0)
    U, singular, Vt = np.linalg.svd(true.T @ found)
    signs = np.array([1, 1, np.linalg.det(U @ Vt)])
    moved = found @ ((U * signs) @ Vt).T * (singular @ signs) / (found**2).sum()
    return float(np.linalg.norm(moved - true, axis=1).mean())


def print_row(name: str, seconds: float, database: Path, folder: Path, is_calibrated: bool) -> None:
    truth = read_truth(folder)
    pairs = score_pairs(database, truth).values()
    total = sum(count for count, _ in pairs)
    false = [count for count, share in pairs if share < FALSE_SHARE]
    poses, mapping = map_poses(database, folder / "images", is_calibrated)
    print(
        f"| {name} | {seconds:.2f} | {mapping:.1f} | {seconds + mapping:.1f} "
        f"| {len(pairs)} | {total:,} "
        f"| {100 * sum(false) / max(total, 1):.1f}% | {max(false, default=0)} "
        f"| {len(poses)} of {len(truth)} "
        f"| {100 * camera_error(poses, truth):.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser("bench-colmap", description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--uncalibrated", action="store_true")
    parser.add_argument("--repeat", action="store_true")
    options = parser.parse_args()
    places = [options.photos, options.photos / "collection"]
    folder = next((place for place in places if (place / "cameras.csv").is_file()), None)
    if folder is None:
        parser.error(f"neither {places[0]} nor {places[1]} holds cameras.csv")
    K, *others = (camera.K for camera in read_truth(folder).values())
    if not all(np.array_equal(K, other) for other in others):
        parser.error("the images must share one camera matrix")

    is_calibrated = not options.uncalibrated
    key = hashlib.sha256(subprocess.check_output(["colmap", "help"]) + bytes([is_calibrated]))
    for path in [folder / "cameras.csv", *sorted((folder / "images").iterdir())]:
        key.update(path.read_bytes())
    cached = options.cache / key.hexdigest()[:16]
    is_old = (cached / "seconds").exists() and not options.repeat
    if not is_old:
        run_colmap(folder, K if is_calibrated else None, cached)
    theirs = float((cached / "seconds").read_text())

    print(f"\n## Collection, with {'known' if is_calibrated else 'unknown'} intrinsics\n")
    print(
        "| | matching, s | mapping, s | both, s | pairs | matches | in false pairs "
        f"| largest false pair | registered | camera error, cm |\n{'|---' * 10}|"
    )
    print_row("`colmap exhaustive_matcher`", theirs, cached / "matched.db", folder, is_calibrated)
    with tempfile.TemporaryDirectory() as scratch:
        for flags in ([FEWER_MATCHES], []):
            database = Path(shutil.copy(cached / "features.db", scratch))
            ours = svmcv_colmap(database, *flags)
            name = " ".join(["svmcv-colmap", *flags])
            print_row(f"`{name}`", ours, database, folder, is_calibrated)
    note = " COLMAP's time is that of an earlier run: see --repeat." if is_old else ""
    print(f"\nsvmcv matches {theirs / ours:.1f} times as fast.{note}")


if __name__ == "__main__":
    main()
