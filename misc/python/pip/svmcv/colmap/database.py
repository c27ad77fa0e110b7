"""Opens COLMAP's SQLite database, and reads its images. Formats: COLMAP's doc/database.rst."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .cameras import EQUIRECTANGULAR, Camera, make_camera
from .errors import InputError
from .features import KEYPOINT_WIDTHS, Features

LOCK_TIMEOUT = 5  # seconds
MAX_IMAGES = 2147483647  # ids lie below it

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
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None)) as database:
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
    keypoints: int
    has_descriptors: bool

    @property
    def is_usable(self) -> bool:
        return self.keypoints > 0 and self.model != EQUIRECTANGULAR


class Images:
    """The database's images by id. Their features stay on the disk until they are asked for."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.by_id: dict[int, Image] = {}
        # COLMAP 4 numbers its extractors. SIFT is 0, and the learned ones store floats as bytes.
        extractor = "d.type" if "type" in _columns(database, "descriptors") else "0"
        kinds: dict[tuple[int, int], str] = {}
        for image, name, is_learned, *row in database.execute(
            f"""SELECT image_id, CAST(name AS TEXT), max(CAST({extractor} AS INTEGER), 0),
                model, width, height, params, prior_focal_length,
                k.rows, k.cols, {blob_size("k.data")}, d.rows, d.cols, {blob_size("d.data")}
            FROM images LEFT JOIN cameras USING (camera_id) LEFT JOIN keypoints k USING (image_id)
            LEFT JOIN descriptors d USING (image_id) ORDER BY image_id"""
        ):
            if name is None or not isinstance(image, int) or not 0 <= image < MAX_IMAGES:
                raise InputError(f"the image {image!r} is damaged: it lacks a name or a valid id")
            camera, keypoints, descriptors = _to_camera(name, *row[:5]), row[5:8], row[8:]
            count = keypoints[0] or 0
            has_descriptors = bool(count and descriptors[0])
            if count:
                _check_keypoints(name, *keypoints)
            if has_descriptors:
                _check_descriptors(name, count, 4 if is_learned else 1, *descriptors)
                kinds.setdefault((descriptors[1], is_learned or 0), name)
            self.by_id[image] = Image(name, row[0], camera, count, has_descriptors)
        if len(kinds) > 1:
            first, second, *_ = kinds.values()
            raise InputError(f"{first!r} and {second!r} have descriptors of different kinds")
        self._are_floats = any(is_learned for _, is_learned in kinds)

    def read_features(self, image: int) -> Features:
        keypoints, descriptors = self._database.execute(
            """SELECT k.data, d.data FROM keypoints k LEFT JOIN descriptors d USING (image_id)
            WHERE image_id = ?""",
            [image],
        ).fetchone()
        known = self.by_id[image]
        shape, element = (known.keypoints, -1), "f4" if self._are_floats else "u1"
        return Features(
            known.camera,
            np.frombuffer(keypoints, np.float32).reshape(shape),
            np.frombuffer(descriptors, element).reshape(shape) if known.has_descriptors else None,
        )


def has_matches(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM matches WHERE rows > 0").fetchone() is not None


def blob_size(column: str) -> str:
    """Returns SQL for the bytes of a blob, and 0 for the other types that any column may hold."""
    return f"CASE typeof({column}) WHEN 'blob' THEN length({column}) ELSE 0 END"


def _to_camera(name: str, model: Any, width: Any, height: Any, params: Any, prior: Any) -> Camera:
    try:
        if model is None:
            raise ValueError("the table cameras lacks it")
        for column, value, least in (
            ("model", model, 0),
            ("width", width, 1),
            ("height", height, 1),
            ("prior_focal_length", prior or 0, 0),
        ):
            if not isinstance(value, int | float) or not least <= value < 2**31:
                raise ValueError(f"its {column} is {value!r:.40}, and not a number from {least}")
        if not isinstance(params, bytes) or len(params) % 8:
            raise ValueError(f"its params are {params!r:.40}, and not a blob of doubles")
        return make_camera(model, (width, height), np.frombuffer(params), bool(prior))
    except ValueError as error:
        raise InputError(f"the camera of {name!r} is damaged: {error}") from error


def _check_keypoints(name: str, rows: Any, columns: Any, size: int) -> None:
    if not isinstance(rows, int) or columns not in KEYPOINT_WIDTHS or size != 4 * rows * columns:
        fault = f"{rows!r:.20} x {columns!r:.20} keypoints in {size} bytes"
        raise InputError(f"the features of {name!r} are damaged: {fault}")


def _check_descriptors(
    name: str, keypoints: int, element_size: int, rows: Any, columns: Any, size: int
) -> None:
    if rows != keypoints:
        fault = f"{keypoints} keypoints but {rows!r:.20} descriptors"
    elif not size or size / rows != columns or columns % element_size:
        fault = f"{rows} x {columns!r:.20} descriptors in {size} bytes"
    else:
        return
    raise InputError(f"the features of {name!r} are damaged: {fault}")
