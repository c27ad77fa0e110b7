"""The tables of pairs: COLMAP's `matches` and `two_view_geometries`, and our `svmcv_pairs`.

The last holds what the check of the view graph needs, and the inliers that it withholds from the
mapper, so that a later check with more images can give them back.
"""

import sqlite3
from collections.abc import Callable, Iterable

import numpy as np

from .database import transaction
from .errors import InputError
from .focal_length import FocalError
from .rotations import to_quaternion
from .two_view import Config, Matches, TwoViewGeometry
from .view_graph import Edge

MAX_IMAGES = 2147483647  # pair_id is MAX_IMAGES * the lower image id + the higher
FOCAL_SAMPLE = 1000  # the strongest pairs, which tell how far the focal lengths are off

Pair = tuple[int, int]  # image ids, the lower first


def _pair_id(pair: Pair) -> int:
    return MAX_IMAGES * pair[0] + pair[1]


def _to_matches(data: bytes | None) -> Matches:
    return np.frombuffer(data or b"", np.uint32).reshape(-1, 2)


class PairTables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        with transaction(database):
            database.execute(
                """CREATE TABLE IF NOT EXISTS svmcv_pairs (pair_id INTEGER PRIMARY KEY NOT NULL,
                is_checked INTEGER NOT NULL, inliers INTEGER NOT NULL, config INTEGER NOT NULL,
                matrix BLOB NOT NULL, rotations BLOB NOT NULL, correction REAL, withheld BLOB)"""
            )
            # A pair that another program has deleted, edited or matched again is no longer ours.
            gone = database.execute(
                """DELETE FROM svmcv_pairs AS s WHERE NOT EXISTS (SELECT 1 FROM two_view_geometries
                WHERE pair_id = s.pair_id AND s.matrix IN (F, H)
                AND rows = s.inliers * (s.withheld IS NULL))"""
            )
            if gone.rowcount:
                database.execute("UPDATE svmcv_pairs SET is_checked = 0")

    def read_done(self, image: int) -> set[int]:
        """Returns the higher ids whose pair with this image has been verified, by any program."""
        first = _pair_id((image, 0))
        rows = self._database.execute(
            "SELECT pair_id - ? FROM two_view_geometries WHERE pair_id BETWEEN ? AND ?",
            [first, first, first + MAX_IMAGES - 1],
        )
        return {partner for (partner,) in rows}

    def read_putative(self, pair: Pair) -> Matches | None:
        """Returns the matches that another program has left to be verified."""
        row = self._database.execute(
            "SELECT rows, data FROM matches WHERE pair_id = ? AND rows > 0", [_pair_id(pair)]
        ).fetchone()
        if row and len(row[1] or b"") != 8 * row[0]:
            raise InputError(f"the matches of the images {pair[0]} and {pair[1]} are damaged")
        return _to_matches(row[1]) if row else None

    def write(self, results: Iterable[tuple[Pair, TwoViewGeometry]]) -> None:
        """Writes all or none. A pair that is there already stays as it is."""
        with transaction(self._database):
            for pair, geometry in results:
                self._write(_pair_id(pair), geometry)

    def _write(self, pair_id: int, geometry: TwoViewGeometry) -> None:
        run = self._database.execute
        count = len(geometry.inliers)
        matches = [pair_id, count, geometry.inliers.tobytes()]
        blobs: list[bytes | None] = [None] * 5
        if count:
            parts = (geometry.F, geometry.E, geometry.H, to_quaternion(geometry.R), geometry.t)
            blobs = [part.tobytes() for part in parts]
        written = run(
            """INSERT OR IGNORE INTO two_view_geometries
            (pair_id, rows, cols, data, config, F, E, H, qvec, tvec)
            VALUES (?, ?, 2, ?, ?, ?, ?, ?, ?, ?)""",
            [*matches, int(geometry.config), *blobs],
        )
        if not written.rowcount:
            return
        run(
            """INSERT INTO matches (pair_id, rows, cols, data) VALUES (?, ?, 2, ?)
            ON CONFLICT (pair_id) DO UPDATE SET rows = excluded.rows, data = excluded.data
            WHERE rows = 0""",
            matches,
        )
        if count and geometry.config != Config.WATERMARK:
            matrix = geometry.F if geometry.F.any() else geometry.H
            run(
                "INSERT OR REPLACE INTO svmcv_pairs VALUES (?, 0, ?, ?, ?, ?, ?, NULL)",
                [
                    pair_id,
                    count,
                    int(geometry.config),
                    matrix.tobytes(),
                    geometry.rotations.tobytes(),
                    geometry.correction,
                ],
            )

    def count(self) -> tuple[int, int]:
        """Returns how many of our pairs have inliers, and how many of those are withheld."""
        query = "SELECT count(*), count(withheld) FROM svmcv_pairs"
        total, withheld = self._database.execute(query).fetchone()
        return total, withheld

    def has_unchecked(self) -> bool:
        query = "SELECT 1 FROM svmcv_pairs WHERE NOT is_checked"
        return self._database.execute(query).fetchone() is not None

    def read_inliers(self, pair: Pair) -> Matches:
        """Returns the inliers of one of our pairs, withheld or not."""
        (data,) = self._database.execute(
            """SELECT coalesce(withheld, data) FROM svmcv_pairs JOIN two_view_geometries
            USING (pair_id) WHERE pair_id = ?""",
            [_pair_id(pair)],
        ).fetchone()
        return _to_matches(data)

    def _focal_error(self, config: Config) -> FocalError:
        rows = self._database.execute(
            """SELECT correction FROM svmcv_pairs WHERE config = ?
            ORDER BY inliers DESC, pair_id LIMIT ?""",
            [int(config), FOCAL_SAMPLE],
        )
        return FocalError([correction for (correction,) in rows], config.is_calibrated)

    def write_verdicts(self, is_consistent: Callable[[Edge], bool], is_final: bool) -> None:
        """Judges our pairs, most inliers first, and withholds those that fail: all or none."""
        run = self._database.execute
        with transaction(self._database):
            prior, guess = map(self._focal_error, (Config.CALIBRATED, Config.UNCALIBRATED))
            for pair_id, config, rotations, correction, was_kept in run(
                """SELECT pair_id, config, rotations, correction, withheld IS NULL FROM svmcv_pairs
                ORDER BY inliers DESC, pair_id"""
            ):
                pair = divmod(pair_id, MAX_IMAGES)
                rotations = np.frombuffer(rotations).reshape(-1, 3, 3)
                error = (prior if Config(config).is_calibrated else guess).of_pair(correction)
                is_kept = is_consistent(Edge(pair, rotations, error))
                if is_kept != was_kept:
                    self._move_inliers(pair, Config(config if is_kept else Config.DEGENERATE))
            run("UPDATE svmcv_pairs SET is_checked = ?", [is_final])

    def _move_inliers(self, pair: Pair, config: Config) -> None:
        """Withholds them under DEGENERATE, and gives them back under any other config."""
        inliers = self.read_inliers(pair)
        shown = inliers[:0] if config == Config.DEGENERATE else inliers
        self._database.execute(
            "UPDATE two_view_geometries SET rows = ?, data = ?, config = ? WHERE pair_id = ?",
            [len(shown), shown.tobytes(), int(config), _pair_id(pair)],
        )
        self._database.execute(
            "UPDATE svmcv_pairs SET withheld = ? WHERE pair_id = ?",
            [None if len(shown) else inliers.tobytes(), _pair_id(pair)],
        )
