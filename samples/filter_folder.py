#!/usr/bin/env python3
"""Matches every pair of images in a folder with Dask, and prints a line of JSON for each pair."""

import argparse
import contextlib
import itertools
import json
import sys
from pathlib import Path

import cv2
import svmcv
from distributed import Client, progress

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
MAX_KEYPOINTS = 4000


def describe(path: Path) -> svmcv.FeatureIndex | None:
    """Prepares an image's features once, for all of its pairs."""
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        return None
    keypoints, descriptors = cv2.SIFT.create(MAX_KEYPOINTS).detectAndCompute(image, None)
    if keypoints:  # RootSIFT matches better than SIFT, at no cost.
        descriptors = (descriptors / descriptors.sum(1, keepdims=True).clip(1)) ** 0.5
    return svmcv.FeatureIndex.create(keypoints, descriptors)


# [pair]
def match_pair(first: svmcv.FeatureIndex, second: svmcv.FeatureIndex) -> dict[str, float]:
    views, matches = svmcv.CorrespondenceViewFilter.create().match(first, second)
    return {"matches": len(matches), "sheets": views.getNumSheets()}
    # [pair]


def match_folder(client: Client, paths: list[Path]) -> None:
    features = dict(zip(paths, client.map(describe, paths), strict=True))
    readable = client.gather(client.map(lambda index: index is not None, list(features.values())))
    for path, is_readable in zip(paths, readable, strict=True):
        if not is_readable:
            print(f"Skipped: cannot read the image {path}", file=sys.stderr)
            del features[path]

    pairs = list(itertools.combinations(features, 2))
    results = client.map(
        match_pair, [features[a] for a, _ in pairs], [features[b] for _, b in pairs]
    )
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
