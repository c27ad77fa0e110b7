#!/usr/bin/env python3
"""Redraws the pictures of the tutorial, by running the samples on their defaults."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

if TYPE_CHECKING:  # Debian's cv2 has no such module
    from cv2.typing import MatLike

WIDTH = 900  # px
JPEG_QUALITY = 80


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("pictures", type=Path, help="the folder to write to, such as doc/pics")
    arguments = parser.parse_args()
    pictures = {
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
