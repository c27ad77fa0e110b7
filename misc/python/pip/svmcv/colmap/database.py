"""Opens COLMAP's SQLite database, and reads its images. Formats: COLMAP's doc/database.rst."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cameras import Camera, make_camera
from .errors import InputError
from .features import KEYPOINT_WIDTHS, Features

LOCK_TIMEOUT = 5  # seconds

# What we use, which every COLMAP from 3.7 on has.
SCHEMA = {
    "cameras": "camera_id model width height params prior_focal_length",
    "images": "image_id name camera_id",
    "keypoints": "image_id rows cols data",
    "descriptors": "image_id rows cols data",
    "matches": "pair_id rows cols data",
    "two_view_geometries": "pair_id rows cols data config F E H qvec tvec",
}


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Changes nothing. Any error of SQLite's, now or later, leaves as an InputError."""
    if not path.is_file():
        raise InputError(f"{path} is not a file: make it with `colmap feature_extractor`")
    try:
        with closing(sqlite3.connect(path, LOCK_TIMEOUT, isolation_level=None)) as database:
            database.text_factory = lambda text: text.decode(errors="surrogateescape")
            for table, columns in SCHEMA.items():
                found = _columns(database, table)
                if missing := [column for column in columns.split() if column not in found]:
                    lack = f"column {table}.{missing[0]}" if found else f"table {table}"
                    raise InputError(
                        f"{path} is not a database of COLMAP 3.7 or later: it has no {lack}"
                    )
            yield database
    except sqlite3.DatabaseError as error:
        hint = "; close the program that has it open" if "locked" in str(error) else ""
        raise InputError(f"{path}: {error}{hint}") from error


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


@dataclass(frozen=True)
class Image:
    name: str
    model: int
    camera: Camera
    features: int  # 0 unless it has both keypoints and descriptors


class Images:
    """The database's images by id. Their features stay on the disk until they are asked for."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.by_id: dict[int, Image] = {}
        # COLMAP 4 numbers its extractors. SIFT is 0, and the learned ones store floats as bytes.
        extractor = "d.type" if "type" in _columns(database, "descriptors") else "0"
        kinds: dict[tuple[int, int], str] = {}
        for image, name, model, *row in database.execute(
            f"""SELECT image_id, name, model, width, height, params, prior_focal_length,
                k.rows, k.cols, length(k.data), d.rows, d.cols, length(d.data), max({extractor}, 0)
            FROM images LEFT JOIN cameras USING (camera_id) LEFT JOIN keypoints k USING (image_id)
            LEFT JOIN descriptors d USING (image_id) ORDER BY image_id"""
        ):
            width, height, params, has_prior = row[:4]
            keypoints, descriptors, kind = row[4:7], row[7:10], (row[8], row[10])
            features = keypoints[0] if keypoints[0] and descriptors[0] else 0
            try:
                if model is None:
                    raise ValueError("the table cameras lacks it")
                camera = make_camera(
                    model, (width, height), np.frombuffer(params or b""), has_prior
                )
            except ValueError as error:
                raise InputError(f"the camera of {name!r} is damaged: {error}") from error
            if features:
                _check_features(name, keypoints, descriptors)
                kinds.setdefault(kind, name)
            self.by_id[image] = Image(name, model, camera, features)
        if len(kinds) > 1:
            first, second, *_ = kinds.values()
            raise InputError(f"{first!r} and {second!r} have descriptors of different kinds")
        self._are_floats = any(is_learned for _, is_learned in kinds)

    def read_features(self, image: int) -> Features:
        rows, keypoints, descriptors = self._database.execute(
            """SELECT k.rows, k.data, d.data FROM keypoints k JOIN descriptors d USING (image_id)
            WHERE image_id = ?""",
            [image],
        ).fetchone()
        return Features(
            self.by_id[image].camera,
            np.frombuffer(keypoints, np.float32).reshape(rows, -1),
            np.frombuffer(descriptors, "f4" if self._are_floats else "u1").reshape(rows, -1),
        )


def _check_features(name: str, keypoints: list[int], descriptors: list[int]) -> None:
    """Each list is a blob's rows, columns and bytes."""
    rows, columns, size = keypoints
    if columns not in KEYPOINT_WIDTHS or size != 4 * rows * columns:
        fault = f"{rows} x {columns} keypoints in {size or 0} bytes"
    elif descriptors[0] != rows:
        fault = f"{rows} keypoints but {descriptors[0]} descriptors"
    elif not descriptors[1] or descriptors[2] != rows * descriptors[1]:
        fault = f"{rows} x {descriptors[1]} descriptors in {descriptors[2] or 0} bytes"
    else:
        return
    raise InputError(f"the features of {name!r} are damaged: {fault}")
