#!/usr/bin/env python3
"""Draws the README's picture: matchImages undoes waves that were put into a sample photograph."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

import cv2
import numpy as np
import svmcv

if TYPE_CHECKING:  # Debian's cv2 has no such module
    from cv2.typing import MatLike

SIZE = (600, 480)  # px, of each image
AMPLITUDE = 20  # px, of the waves
WAVELENGTH = 380  # px
GRID_STEP = 40  # px
GRID_COLOUR = (0, 255, 255)
WIDTH = 1200  # px, of the picture
JPEG_QUALITY = 80


def waved(image: MatLike) -> MatLike:
    """Returns the image as if it were on a cloth that waves, a little rotated and further away."""
    height, width = image.shape[:2]
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    similarity = cv2.getRotationMatrix2D((width / 2, height / 2), 6, 1.2)
    source = np.dstack([x, y, np.ones_like(x)]) @ similarity.T
    source += AMPLITUDE * np.sin(2 * np.pi / WAVELENGTH * np.dstack([y + x / 3, x - y / 4]))
    x, y = source.astype(np.float32).transpose(2, 0, 1)
    return cv2.remap(image, x, y, cv2.INTER_CUBIC, borderValue=(255, 255, 255))


def with_grid(image: MatLike, views: svmcv.CorrespondenceViews | None = None) -> MatLike:
    """Draws a regular grid of image 1, as the views map it if there are any."""
    xs, ys = (np.arange(GRID_STEP / 2, length, GRID_STEP) for length in SIZE)
    lines = [np.linspace((x, ys[0]), (x, ys[-1]), 200) for x in xs]
    lines += [np.linspace((xs[0], y), (xs[-1], y), 200) for y in ys]
    drawn = image.copy()
    for line in lines:
        mapped = line if views is None else views.transform(line)[0]
        sixteenths = np.rint(16 * mapped).astype(np.int32)
        cv2.polylines(drawn, [sixteenths], False, GRID_COLOUR, 2, cv2.LINE_AA, shift=4)
    return drawn


def titled(picture: MatLike, title: str) -> MatLike:
    white = (255, 255, 255)
    framed = cv2.copyMakeBorder(picture, 48, 0, 6, 6, cv2.BORDER_CONSTANT, value=white)
    cv2.putText(framed, title, (8, 33), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (0, 0, 0), 2, cv2.LINE_AA)
    return framed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", help="starry_night.jpg of OpenCV's samples")
    parser.add_argument("picture", help="the file to write, such as doc/pics/overview.jpg")
    arguments = parser.parse_args()
    photograph = cv2.imread(arguments.photograph)
    if photograph is None:
        parser.error(f"cannot read {arguments.photograph}")
    image1 = cv2.resize(photograph, SIZE, interpolation=cv2.INTER_AREA)
    image2 = waved(image1)

    views = svmcv.matchImages(image1, image2).refine()
    x, y = views.buildMap(SIZE)[0].transpose(2, 0, 1)
    registered = cv2.remap(image2, x, y, cv2.INTER_CUBIC)

    panels = [
        titled(with_grid(image1), "Image 1, with a grid"),
        titled(with_grid(image2, views), "Image 2, and where svmcv puts the grid"),
        titled(registered, "Image 2, registered to image 1"),
    ]
    picture = np.hstack(panels)
    factor = WIDTH / picture.shape[1]
    small = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    if not cv2.imwrite(arguments.picture, small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]):
        parser.error(f"cannot write {arguments.picture}")


if __name__ == "__main__":
    main()
