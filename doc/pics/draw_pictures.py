#!/usr/bin/env python3
"""Redraws the pictures of the README and the tutorial, by running the samples on their defaults."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

if TYPE_CHECKING:  # Debian's cv2 has no such module
    from cv2.typing import MatLike

WIDTH = 900  # px
JPEG_QUALITY = 80
TITLE_SHARE = 1 / 30  # of a sample's picture's width: the height of its titles


def drawn_by(programs: Path, sample: str, *options: str) -> MatLike:
    with tempfile.TemporaryDirectory() as folder:
        command = [f"{programs.resolve()}/example_svmcv_{sample}", "--picture=picture.png"]
        subprocess.run([*command, *options], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        picture = cv2.imread(f"{folder}/picture.png")
    assert picture is not None
    return picture


def at_full_width(picture: MatLike) -> MatLike:
    factor = WIDTH / picture.shape[1]
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def titled(picture: MatLike, title: str) -> MatLike:
    band = np.full((34, picture.shape[1], 3), 255, np.uint8)
    cv2.putText(band, title, (4, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (0, 0, 0), 1, cv2.LINE_AA)
    return np.vstack([band, picture])


def overview(programs: Path) -> MatLike:
    kept = np.vsplit(drawn_by(programs, "filter_matches", "--method=homography"), 3)[1]
    canvas = drawn_by(programs, "stitch_images")
    band = canvas[canvas[:, -1].any(axis=1)]  # the rows of the first image, which is on the right
    panels = {
        "A homography and its matches": kept[round(TITLE_SHARE * kept.shape[1]) :],
        "A camera pose and its epipolar lines": drawn_by(programs, "estimate_pose"),
        "The same two images, stitched by a warp that follows parallax": band,
    }
    return np.vstack([titled(at_full_width(panel), title) for title, panel in panels.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("pictures", type=Path, help="the folder to write to, such as doc/pics")
    arguments = parser.parse_args()
    pictures = {
        "demo": overview(arguments.programs),
        "svmcv_matches": drawn_by(arguments.programs, "filter_matches"),
        "svmcv_epipolar": drawn_by(arguments.programs, "estimate_pose"),
        "svmcv_before_after": drawn_by(arguments.programs, "register_images"),
        "svmcv_stitched": drawn_by(arguments.programs, "stitch_images"),
    }
    for name, picture in pictures.items():
        path = arguments.pictures / f"{name}.jpg"
        quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
        if not cv2.imwrite(str(path), at_full_width(picture), quality):
            parser.error(f"cannot write {path}")


if __name__ == "__main__":
    main()
