"""Mends the rows that svmcv 0.2 wrote, which mislead COLMAP 4 and GLOMAP."""

import sqlite3

import numpy as np

from .cameras import EQUIRECTANGULAR
from .database import MAX_IMAGES, Images
from .pairs import Pair
from .two_view import Config

# Each of those rows has zeros for F or H. Of ours, only watermarks are not in svmcv_pairs.
OLD_ROWS = f"""SELECT pair_id, coalesce(s.config, g.config)
    FROM two_view_geometries g LEFT JOIN svmcv_pairs s USING (pair_id)
    WHERE (inliers OR rows AND g.config = {Config.WATERMARK:d}) AND zeroblob(72) IN (F, H)"""
NO_ROTATION = np.array([1.0, 0, 0, 0]).tobytes()


def mend_old_rows(database: sqlite3.Connection, images: Images) -> set[Pair]:
    """Sets what is unknown to NULL. Returns the pairs whose geometry had to go: their matrix does
    not suit their cameras, and their matches are to be verified again."""
    reopened = set()
    for pair_id, config in database.execute(OLD_ROWS).fetchall():
        pair = divmod(pair_id, MAX_IMAGES)
        if any(
            image.model == EQUIRECTANGULAR
            or (image.camera.is_distorted and config != Config.CALIBRATED)
            for image in filter(None, map(images.by_id.get, pair))
        ):
            reopened.add(pair)
            for table in ("two_view_geometries", "svmcv_pairs"):
                database.execute(f"DELETE FROM {table} WHERE pair_id = ?", [pair_id])
        database.execute(
            """UPDATE two_view_geometries SET F = nullif(F, zeroblob(72)),
            E = nullif(E, zeroblob(72)), H = nullif(H, zeroblob(72)) WHERE pair_id = ?""",
            [pair_id],
        )
        if config != Config.PANORAMIC:
            database.execute(
                """UPDATE two_view_geometries SET qvec = NULL, tvec = NULL
                WHERE pair_id = ? AND qvec = ? AND tvec = zeroblob(24)""",
                [pair_id, NO_ROTATION],
            )
    if reopened:
        database.execute("UPDATE svmcv_pairs SET is_checked = 0")
    return reopened
