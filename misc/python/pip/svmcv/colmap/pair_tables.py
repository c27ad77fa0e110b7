"""The tables of pairs: COLMAP's `matches` and `two_view_geometries`, and our `svmcv_pairs`.

The last holds what the check of the view graph needs. Where the mapper is shown none of a pair's
inliers, or only some, `withheld` has them all, so that a later run can give them back.
"""

import sqlite3
from collections.abc import Callable, Iterable

import numpy as np

from .database import MAX_IMAGES, Images, blob_size, transaction
from .errors import InputError
from .focal_length import CORRECTIONS, FocalError
from .mending import mend_old_rows
from .pairs import Pair
from .rotations import to_quaternion
from .two_view import Config, Matches, TwoViewGeometry
from .view_graph import Edge

FOCAL_SAMPLE = 1000  # the strongest pairs, which tell how far the focal lengths are off

# The geometry that COLMAP 4 leaves beside matches that it has not verified.
UNVERIFIED = f"rows = 0 AND config = {Config.UNDEFINED:d}"


def _pair_id(pair: Pair) -> int:
    return MAX_IMAGES * pair[0] + pair[1]


class PairTables:
    def __init__(self, database: sqlite3.Connection, images: Images) -> None:
        """Makes the tables ready for a run, or changes nothing and raises an InputError."""
        self._database, self._images = database, images.by_id
        with transaction(database):
            database.execute(
                """CREATE TABLE IF NOT EXISTS svmcv_pairs (pair_id INTEGER PRIMARY KEY NOT NULL,
                is_checked INTEGER NOT NULL, inliers INTEGER NOT NULL, config INTEGER NOT NULL,
                matrix BLOB NOT NULL, rotations BLOB NOT NULL, correction REAL, withheld BLOB)"""
            )
            # A pair that another program has deleted, edited or matched again is no longer ours.
            gone = database.execute(
                f"""DELETE FROM svmcv_pairs AS s WHERE NOT EXISTS (SELECT 1
                FROM two_view_geometries WHERE pair_id = s.pair_id AND s.matrix IN (F, H)
                AND CASE WHEN s.withheld IS NULL THEN rows = s.inliers
                ELSE rows < s.inliers AND (rows = 0) = (config = {Config.DEGENERATE:d}) END)
                OR pair_id / {MAX_IMAGES} NOT IN (SELECT image_id FROM images)
                OR pair_id % {MAX_IMAGES} NOT IN (SELECT image_id FROM images)"""
            )
            if gone.rowcount:
                database.execute("UPDATE svmcv_pairs SET is_checked = 0")
            self._refuse_damage()
            self.reopened = mend_old_rows(database, images)
            self.imported = self._list_imported()

    def _refuse_damage(self) -> None:
        for (pair_id,) in self._database.execute(
            f"""SELECT pair_id FROM svmcv_pairs s JOIN two_view_geometries USING (pair_id)
            WHERE typeof(inliers) != 'integer' OR inliers < 1
            OR {blob_size("data")} != 8 * rows
            OR withheld IS NOT NULL AND {blob_size("withheld")} != 8 * inliers
            OR typeof(rotations) != 'blob' OR length(rotations) % 72
            OR s.config NOT IN ({", ".join(f"{config:d}" for config in Config)})
            OR correction NOT BETWEEN {CORRECTIONS[0]} AND {CORRECTIONS[-1]}"""
        ):
            raise self._damage(divmod(pair_id, MAX_IMAGES), "two_view_geometries")

    def _damage(self, pair: Pair, table: str) -> InputError:
        a, b = (self._images[image].name for image in pair)
        what = "imported matches" if table == "matches" else "inliers or rotations"
        return InputError(
            f"the {what} of {a!r} and {b!r} are damaged, or name keypoints that the images lack. "
            f"To match them anew: DELETE FROM {table} WHERE pair_id = {_pair_id(pair)}"
        )

    def _to_matches(self, pair: Pair, table: str, rows: object, data: object) -> Matches:
        if isinstance(data, bytes) and data and len(data) / 8 == rows:
            matches = np.frombuffer(data, np.uint32).reshape(-1, 2)
            if all(matches[:, k].max() < self._images[pair[k]].keypoints for k in (0, 1)):
                return matches
        raise self._damage(pair, table)

    def _list_imported(self) -> set[Pair]:
        """Returns the usable pairs that have matches and no verdict on them, and checks those."""
        usable = {key for key, image in self._images.items() if image.is_usable}
        pairs = set()
        for pair_id, rows, data in self._database.execute(
            f"""SELECT pair_id, rows, data FROM matches m WHERE rows > 0 AND NOT EXISTS (SELECT 1
            FROM two_view_geometries WHERE pair_id = m.pair_id AND NOT ({UNVERIFIED}))"""
        ):
            pair = divmod(pair_id, MAX_IMAGES)
            if pair[0] < pair[1] and usable.issuperset(pair):
                self._to_matches(pair, "matches", rows, data)
                pairs.add(pair)
        return pairs

    def read_done(self, image: int) -> set[int]:
        """Returns the higher ids whose pair with this image has been verified, by any program."""
        first = _pair_id((image, 0))
        rows = self._database.execute(
            "SELECT pair_id - ? FROM two_view_geometries WHERE pair_id BETWEEN ? AND ?",
            [first, first, first + MAX_IMAGES - 1],
        )
        return {partner for (partner,) in rows if (image, partner) not in self.imported}

    def is_linked(self, pair: Pair) -> bool:
        """Returns whether the pair has inliers, withheld or not, and by any program."""
        row = self._database.execute(
            f"""SELECT 1 FROM two_view_geometries g LEFT JOIN svmcv_pairs USING (pair_id)
            WHERE pair_id = ? AND (inliers OR rows > 0 AND g.config != {Config.WATERMARK:d})""",
            [_pair_id(pair)],
        ).fetchone()
        return row is not None

    def read_putative(self, pair: Pair) -> Matches | None:
        """Returns the matches that another program has left to be verified."""
        if pair not in self.imported:
            return None
        query = "SELECT rows, data FROM matches WHERE pair_id = ?"
        rows, data = self._database.execute(query, [_pair_id(pair)]).fetchone()
        return self._to_matches(pair, "matches", rows, data)

    def write(self, results: Iterable[tuple[Pair, TwoViewGeometry]]) -> None:
        """Writes all or none. A pair that is verified already stays as it is."""
        with transaction(self._database):
            for pair, geometry in results:
                self._write(_pair_id(pair), geometry)
                self.imported.discard(pair)

    def _write(self, pair_id: int, geometry: TwoViewGeometry) -> None:
        run = self._database.execute
        count = len(geometry.inliers)
        matches = [pair_id, count, geometry.inliers.tobytes()]
        # COLMAP 4 takes NULL for unknown, and the two halves of a pose only together.
        qvec = tvec = None
        if geometry.R is not None:
            qvec = to_quaternion(geometry.R)
            tvec = np.zeros(3) if geometry.t is None else geometry.t
        parts = geometry.F, geometry.E, geometry.H, qvec, tvec
        F, E, H, *pose = (None if part is None else part.tobytes() for part in parts)
        run(f"DELETE FROM two_view_geometries WHERE pair_id = ? AND {UNVERIFIED}", [pair_id])
        written = run(
            """INSERT OR IGNORE INTO two_view_geometries
            (pair_id, rows, cols, data, config, F, E, H, qvec, tvec)
            VALUES (?, ?, 2, ?, ?, ?, ?, ?, ?, ?)""",
            [*matches, int(geometry.config), F, E, H, *pose],
        )
        if not written.rowcount:
            return
        run(
            """INSERT INTO matches (pair_id, rows, cols, data) VALUES (?, ?, 2, ?)
            ON CONFLICT (pair_id) DO UPDATE SET rows = excluded.rows, cols = 2, data = excluded.data
            WHERE rows <= 0""",
            matches,
        )
        if count and geometry.config != Config.WATERMARK:
            rotations = geometry.rotations.tobytes()
            run(
                "INSERT OR REPLACE INTO svmcv_pairs VALUES (?, 0, ?, ?, ?, ?, ?, NULL)",
                [pair_id, count, int(geometry.config), F or H, rotations, geometry.correction],
            )

    def count(self) -> tuple[int, int]:
        """Returns how many of our pairs have inliers, and how many of those are withheld."""
        query = """SELECT count(*), count(*) - count(nullif(rows, 0))
            FROM svmcv_pairs JOIN two_view_geometries USING (pair_id)"""
        total, withheld = self._database.execute(query).fetchone()
        return total, withheld

    def has_unchecked(self) -> bool:
        query = "SELECT 1 FROM svmcv_pairs WHERE NOT is_checked"
        return self._database.execute(query).fetchone() is not None

    def read_inliers(self, pair: Pair) -> Matches:
        """Returns the inliers of one of our pairs, withheld or not."""
        rows, data = self._database.execute(
            """SELECT inliers, coalesce(withheld, data) FROM svmcv_pairs JOIN two_view_geometries
            USING (pair_id) WHERE pair_id = ?""",
            [_pair_id(pair)],
        ).fetchone()
        return self._to_matches(pair, "two_view_geometries", rows, data)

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
                """SELECT pair_id, s.config, rotations, correction, rows > 0
                FROM svmcv_pairs s JOIN two_view_geometries USING (pair_id)
                ORDER BY inliers DESC, pair_id"""
            ):
                pair = divmod(pair_id, MAX_IMAGES)
                rotations = np.frombuffer(rotations).reshape(-1, 3, 3)
                error = (prior if Config(config).is_calibrated else guess).of_pair(correction)
                is_kept = is_consistent(Edge(pair, rotations, error))
                if is_kept != was_kept:
                    inliers = self.read_inliers(pair)
                    self._show(pair, inliers if is_kept else inliers[:0], inliers, config)
            run("UPDATE svmcv_pairs SET is_checked = ?", [is_final])

    def write_thinned(self, limit: int, thin: Callable[[Pair, Matches], Matches]) -> None:
        """Shows the mapper each kept pair's inliers, or over the limit those that `thin` picks."""
        with transaction(self._database):
            for pair_id, config in self._database.execute(
                """SELECT pair_id, s.config FROM svmcv_pairs s JOIN two_view_geometries
                USING (pair_id) WHERE rows NOT IN (0, min(inliers, ?)) ORDER BY pair_id""",
                [limit],
            ).fetchall():
                pair = divmod(pair_id, MAX_IMAGES)
                inliers = self.read_inliers(pair)
                shown = thin(pair, inliers) if len(inliers) > limit else inliers
                self._show(pair, shown, inliers, config)

    def _show(self, pair: Pair, shown: Matches, inliers: Matches, config: int) -> None:
        config = config if len(shown) else int(Config.DEGENERATE)
        self._database.execute(
            "UPDATE two_view_geometries SET rows = ?, data = ?, config = ? WHERE pair_id = ?",
            [len(shown), shown.tobytes(), config, _pair_id(pair)],
        )
        self._database.execute(
            "UPDATE svmcv_pairs SET withheld = ? WHERE pair_id = ?",
            [inliers.tobytes() if len(shown) < len(inliers) else None, _pair_id(pair)],
        )
