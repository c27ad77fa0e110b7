#!/usr/bin/env python3
"""Matches every pair of images in a folder with Dask, and prints a line of JSON for each pair."""

import argparse
import contextlib
import itertools
import json
import sys
from pathlib import Path

import cv2
import numpy as np
import svmcv
from distributed import Client, progress

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def read(path: Path) -> np.ndarray | None:
    """Decodes an image once, for all of its pairs."""
    return cv2.imread(str(path), cv2.IMREAD_ANYDEPTH)


# [pair]
def match_pair(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    views = svmcv.matchImages(first, second)
    matches = 0 if views.empty() else len(views.getPoints()[0])
    return {"matches": matches, "sheets": views.getNumSheets()}
    # [pair]


def match_folder(client: Client, paths: list[Path]) -> None:
    images = dict(zip(paths, client.map(read, paths), strict=True))
    readable = client.gather(client.map(lambda image: image is not None, list(images.values())))
    for path, is_readable in zip(paths, readable, strict=True):
        if not is_readable:
            print(f"Skipped: cannot read the image {path}", file=sys.stderr)
            del images[path]

    pairs = list(itertools.combinations(images, 2))
    results = client.map(match_pair, [images[a] for a, _ in pairs], [images[b] for _, b in pairs])
    with contextlib.redirect_stdout(sys.stderr):
        progress(results)
        print()
    for (a, b), result in zip(pairs, client.gather(results), strict=True):
        print(json.dumps({"image1": a.name, "image2": b.name, **result}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="on a cluster, one that every worker can read")
    parser.add_argument("--scheduler", help="a Dask cluster's address; by default, this machine")
    args = parser.parse_args()
    paths = sorted(p for p in args.folder.resolve().glob("*") if p.suffix.lower() in SUFFIXES)
    if len(paths) < 2:
        parser.error(f"{args.folder} is not a folder with two or more images")
    with Client(args.scheduler) if args.scheduler else Client(dashboard_address=None) as client:
        match_folder(client, paths)


if __name__ == "__main__":
    main()
