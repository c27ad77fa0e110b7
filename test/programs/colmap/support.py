"""Generated scenes with known cameras, their databases, and the command under test."""

import contextlib
import functools
import importlib.util
import io
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
from reconstruction import MAX_IMAGES, Truth, query
from svmcv.colmap import main

SIZE = (640, 480)
K = np.array([[500, 0, 320], [0, 500, 240], [0, 0, 1.0]])
PINHOLE = (1, [500, 500, 320, 240])
COMMAND = [sys.executable, "-m", "svmcv.colmap"]


def look(centre, yaw, pitch=0.0):
    """A camera at the centre, turned by so many degrees from the z axis towards x, and down."""
    (cy, cp), (sy, sp) = np.cos(np.radians([yaw, pitch])), np.sin(np.radians([yaw, pitch]))
    R = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]]) @ [[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]
    return Truth(R, -R @ centre, K)


@dataclass
class Scene:
    points: np.ndarray
    descriptors: np.ndarray
    cameras: list


def describe(rng, count):
    return rng.gamma(0.7, 40, (count, 128))


def street(images=6, points=900, relief=2.0):
    """Cameras that walk past a rough wall, all of which overlap."""
    rng = np.random.default_rng(1)
    places = rng.uniform([-6, -4, 8 - relief], [6, 4, 8 + relief], (points, 3))
    cameras = [
        look([x, *rng.uniform(-0.4, 0.4, 2)], -5 * x, rng.uniform(-3, 3))
        for x in np.linspace(-2, 2, images)
    ]
    return Scene(places, describe(rng, points), cameras)


def pure_rotation():
    scene = street(2)
    scene.cameras = [look([0, 0, 0], -8), look([0, 0, 0], 8, 3)]
    return scene


def time_stamp():
    rng = np.random.default_rng(4)
    stamp = rng.uniform([-0.6, 0.38, 1], [0.6, 0.46, 1], (80, 3))
    return Scene(stamp, describe(rng, 80), [look([0, 0, 0], 0)] * 2)


def courtyard(copy_from, copy_turn, images=16):
    """A ring of cameras that look outwards. A stretch of the wall appears again, turned about
    the centre. The stretch is a range of azimuths, and all angles are in degrees."""
    rng = np.random.default_rng(2)
    azimuth, radius = rng.uniform(0, 360, 4000), rng.uniform(8, 12, 4000)
    height, descriptors = rng.uniform(-3, 3, 4000), describe(rng, 4000)
    copied = np.flatnonzero((azimuth > copy_from[0]) & (azimuth < copy_from[1]))
    order = np.r_[:4000, copied]
    azimuth = np.radians(np.r_[azimuth, azimuth[copied] + copy_turn])
    radius = radius[order]
    places = np.column_stack([radius * np.sin(azimuth), height[order], radius * np.cos(azimuth)])
    cameras = [
        look(
            [3 * np.sin(np.radians(yaw)), rng.uniform(-0.3, 0.3), 3 * np.cos(np.radians(yaw))], yaw
        )
        for yaw in np.arange(images) * 360 / images
    ]
    return Scene(places, descriptors[order], cameras)


@functools.cache
def empty_database():
    with tempfile.TemporaryDirectory() as folder:
        command = ["colmap", "database_creator", f"--database_path={folder}/empty.db"]
        subprocess.run(command, check=True, capture_output=True)
        return Path(folder, "empty.db").read_bytes()


def contents(path):
    return [query(path, f"SELECT * FROM {table}") for table in ("matches", "two_view_geometries")]


def pairs_of(path, condition="1"):
    rows = query(path, f"SELECT pair_id FROM two_view_geometries WHERE {condition}")
    return {divmod(pair, MAX_IMAGES) for (pair,) in rows}


def read_pair(path, pair):
    """Returns the config, the inliers, and F, E, H, qvec and tvec, with None for NULL."""
    ((config, data, *blobs),) = query(
        path,
        "SELECT config, data, F, E, H, qvec, tvec FROM two_view_geometries WHERE pair_id = ?",
        pair[0] * MAX_IMAGES + pair[1],
    )
    shapes = [(3, 3)] * 3 + [4, 3]
    parts = (b and np.frombuffer(b).reshape(s) for b, s in zip(blobs, shapes, strict=True))
    return config, np.frombuffer(data, np.uint32).reshape(-1, 2), *parts


def read_points(path, pair):
    """Returns the homogeneous points of a pair's inliers, in each image."""
    points = []
    for image, column in zip(pair, read_pair(path, pair)[1].T, strict=True):
        ((n, data),) = query(path, "SELECT rows, data FROM keypoints WHERE image_id = ?", image)
        places = np.frombuffer(data, np.float32).reshape(n, -1)[column, :2]
        points.append(np.column_stack([places, np.ones(len(places))]))
    return points


def line_distances(F, x1, x2):
    lines = x1 @ F.T
    return abs((lines * x2).sum(1)) / np.hypot(*lines.T[:2])


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "my photos é?#.db"

    def create(self, scene, camera=PINHOLE, prior=True, lens=None, names=None, columns=2):
        """Writes self.path, with ids from 1. self.seen[id] is each keypoint's point, or -1."""
        rng = np.random.default_rng(3)
        self.path.write_bytes(empty_database())
        self.seen = {}
        with contextlib.closing(sqlite3.connect(self.path)) as database, database:
            row = [camera[0], *SIZE, np.array(camera[1], float).tobytes(), prior]
            database.execute("INSERT INTO cameras VALUES (1, ?, ?, ?, ?, ?)", row)
            for image, view in enumerate(scene.cameras, 1):
                local = scene.points @ view.R.T + view.t
                rays = local[:, :2] / local[:, 2:]
                pixels = (lens(rays) if lens else rays) * K[0, 0] + K[:2, 2]
                inside = ((pixels > 0) & (pixels < SIZE)).all(1) & (local[:, 2] > 0)
                seen = np.flatnonzero(inside & (rng.random(len(inside)) < 0.85))
                clutter = len(seen) // 3
                pixels = np.vstack([pixels[seen], rng.uniform(0, SIZE, (clutter, 2))])
                pixels += rng.normal(0, 0.3, pixels.shape)
                looks = np.vstack([scene.descriptors[seen], describe(rng, clutter)])
                looks += rng.normal(0, 8, looks.shape)
                order = rng.permutation(len(pixels))
                self.seen[image] = np.r_[seen, [-1] * clutter][order]
                shape = {2: [], 4: [2, 0.5], 6: [2, -1, 1, 2]}[columns]
                keypoints = np.hstack([pixels, np.tile(shape, (len(pixels), 1))])
                database.execute(
                    "INSERT INTO images (image_id, name, camera_id) VALUES (?, ?, 1)",
                    [image, names[image - 1] if names else f"{image:03}.jpg"],
                )
                for table, rows in (
                    ("keypoints", keypoints[order].astype(np.float32)),
                    ("descriptors", looks[order].clip(0, 255).astype(np.uint8)),
                ):
                    values = [image, *rows.shape, rows.tobytes()]
                    database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", values)

    def import_matches(self, pair, wrong=20):
        """Leaves the pair's right matches and some wrong ones, as another matcher would."""
        first, second = (self.seen[image] for image in pair)
        right = np.transpose(np.intersect1d(first, second, return_indices=True)[1:])[1:]
        false = np.column_stack([np.flatnonzero(seen < 0)[:wrong] for seen in (first, second)])
        matches = np.vstack([right, false]).astype(np.uint32)
        row = (pair[0] * MAX_IMAGES + pair[1], *matches.shape, matches.tobytes())
        query(self.path, "INSERT INTO matches VALUES (?, ?, ?, ?)", *row)

    @contextlib.contextmanager
    def cluster(self):
        """Yields the address of a Dask cluster, while this process can match nothing itself."""
        if not importlib.util.find_spec("distributed"):
            self.skipTest("needs Dask")
        from distributed import LocalCluster

        with (
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as dask,
            mock.patch("svmcv.colmap.matching.match_pair", side_effect=AssertionError),
        ):
            yield dask.scheduler_address

    def run_command(self, *options, status=0):
        """Returns what the command said."""
        with contextlib.redirect_stderr(io.StringIO()) as said:
            found = main([str(self.path), *map(str, options)])
        self.assertEqual(found, status, said.getvalue())
        return said.getvalue()

    def assert_refused(self, message, *options):
        before = self.path.read_bytes()
        self.assertRegex(self.run_command(*options, status=1), f"error: .*{message}")
        self.assertEqual(self.path.read_bytes(), before)

    def scores(self, pair):
        """Returns the precision and recall of a pair's inliers."""
        first, second = (self.seen[image] for image in pair)
        inliers = read_pair(self.path, pair)[1]
        right = np.sum(
            (first[inliers[:, 0]] == second[inliers[:, 1]]) & (first[inliers[:, 0]] >= 0)
        )
        return right / len(inliers), right / max(len(np.intersect1d(first, second)) - 1, 1)

    def assert_matched(self, pair, recall=0.9):
        found = self.scores(pair)
        self.assertGreater(found[0], 0.98, pair)
        self.assertGreater(found[1], recall, pair)
