"""Runs COLMAP and scores its databases and models, for the tests and the benchmark."""

import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_IMAGES = 2147483647  # the base of COLMAP's pair_id
LINE_DISTANCE = 2  # pixels, within which a match is on its true line


@dataclass(frozen=True)
class Pose:
    R: Array  # of x = R X + t
    t: Array


@dataclass(frozen=True)
class Truth(Pose):
    K: Array  # in COLMAP's pixels


def run(*command: str | Path) -> float:
    """Returns the seconds of processor time that the command took."""
    single = dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    before = os.times()
    done = subprocess.run(command, capture_output=True, text=True, env=single)
    after = os.times()
    if done.returncode:
        words = " ".join(map(str, command))
        raise SystemExit(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return sum(after[2:4]) - sum(before[2:4])


def colmap(command: str, options: dict[str, object]) -> float:
    return run("colmap", command, *(f"--{name}={value}" for name, value in options.items()))


def query(path: Path, statement: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def rotation_of(q: Array) -> Array:
    cross = np.cross(np.eye(3), q[1:])
    return np.asarray(np.eye(3) + 2 * q[0] * cross + 2 * cross @ cross)


def degrees_between(a: Array, b: Array) -> float:
    """Of two rotations, or two unit vectors."""
    cosine = (np.trace(a.T @ b) - 1) / 2 if a.ndim == 2 else a @ b
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def relative_pose(a: Pose, b: Pose) -> tuple[Array, Array]:
    R = b.R @ a.R.T
    t = b.t - R @ a.t
    return R, t / max(float(np.linalg.norm(t)), 1e-12)


def score_pairs(path: Path, truth: dict[str, Truth]) -> dict[tuple[str, str], tuple[int, float]]:
    """Returns each verified pair's matches, and their share on the true lines."""
    scores = {}
    names = dict(query(path, "SELECT image_id, name FROM images"))
    keypoints = query(path, "SELECT image_id, rows, data FROM keypoints WHERE rows > 0")
    points = {
        image: np.column_stack([np.frombuffer(data, "f4").reshape(n, -1)[:, :2], np.ones(n)])
        for image, n, data in keypoints
    }
    for pair, data in query(path, "SELECT pair_id, data FROM two_view_geometries WHERE rows > 0"):
        i, j = divmod(pair, MAX_IMAGES)
        matches = np.frombuffer(data, np.uint32).reshape(-1, 2)
        x1, x2 = points[i][matches[:, 0]], points[j][matches[:, 1]]
        errors = sampson_errors(truth[names[i]], truth[names[j]], x1, x2)
        scores[names[i], names[j]] = len(matches), float(np.mean(errors < LINE_DISTANCE))
    return scores


def sampson_errors(a: Truth, b: Truth, x1: Array, x2: Array) -> Array:
    R, t = relative_pose(a, b)
    F = np.linalg.inv(b.K).T @ np.cross(t, R.T).T @ np.linalg.inv(a.K)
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
                q, t = np.split(np.array(numbers, float), [4])
                poses[name] = Pose(rotation_of(q), t)
            largest = max(largest, poses, key=len)
    return largest, seconds


def camera_error(poses: dict[str, Pose], truth: dict[str, Truth]) -> float:
    """The mean distance from the true centres, after the least-squares similarity (Umeyama)."""
    if len(poses) < 3:
        return np.inf
    found = np.array([-pose.R.T @ pose.t for pose in poses.values()])
    true = np.array([-truth[name].R.T @ truth[name].t for name in poses])
    found, true = found - found.mean(0), true - true.mean(0)
    U, singular, Vt = np.linalg.svd(true.T @ found)
    signs = np.array([1, 1, np.linalg.det(U @ Vt)])
    moved = found @ ((U * signs) @ Vt).T * (singular @ signs) / (found**2).sum()
    return float(np.linalg.norm(moved - true, axis=1).mean())
