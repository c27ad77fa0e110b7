"""Scores svmcv-colmap beside COLMAP's matcher, on images with known cameras.

doc/results.md defines the scores. scripts/bench-colmap builds what this needs, and runs it.
"""

import argparse
import csv
import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from reconstruction import Array, Truth, camera_error, colmap, map_poses, run, score_pairs

FALSE_SHARE = 0.2  # a pair with a smaller share of such matches is false
FEWER_MATCHES = "--max-matches=300"
EXTRACTION = {
    "SiftExtraction.max_num_features": 4096,
    "SiftExtraction.use_gpu": 0,
    "SiftExtraction.num_threads": 1,
}


def read_truth(folder: Path) -> dict[str, Truth]:
    truth = {}
    with (folder / "cameras.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            fx, fy, cx, cy, *pose = map(float, numbers)
            K = np.array([[fx, 0, cx + 0.5], [0, fy, cy + 0.5], [0, 0, 1]])
            truth[name] = Truth(np.reshape(pose[:9], (3, 3)), np.array(pose[9:]), K)
    return truth


def cache_key(paths: Iterable[Path], settings: bytes = b"") -> str:
    key = hashlib.sha256(subprocess.check_output(["colmap", "help"]) + settings)
    for path in paths:
        key.update(path.read_bytes())
    return key.hexdigest()[:16]


def svmcv_colmap(database: Path, *options: str) -> float:
    return run(sys.executable, "-m", "svmcv.colmap", database, "--threads=1", *options)


def run_colmap(folder: Path, K: Array | None, into: Path) -> None:
    """Leaves features.db, matched.db and the matcher's time."""
    print("Running COLMAP's extractor and matcher, which takes minutes.", file=sys.stderr)
    shutil.rmtree(into, ignore_errors=True)
    into.mkdir(parents=True)
    options: dict[str, object] = {
        "database_path": into / "features.db",
        "image_path": folder / "images",
        "ImageReader.single_camera": 1,
        **EXTRACTION,
    }
    if K is not None:
        options["ImageReader.camera_model"] = "PINHOLE"
        options["ImageReader.camera_params"] = ",".join(map(str, K[[0, 1, 0, 1], [0, 1, 2, 2]]))
    colmap("feature_extractor", options)
    shutil.copy(into / "features.db", into / "matched.db")
    options = {"SiftMatching.use_gpu": 0, "SiftMatching.num_threads": 1}
    seconds = colmap("exhaustive_matcher", {"database_path": into / "matched.db", **options})
    (into / "seconds").write_text(str(seconds))


def print_row(name: str, seconds: float, database: Path, folder: Path, is_calibrated: bool) -> None:
    truth = read_truth(folder)
    pairs = score_pairs(database, truth).values()
    total = sum(count for count, _ in pairs)
    false = [count for count, share in pairs if share < FALSE_SHARE]
    poses, mapping = map_poses(database, folder / "images", is_calibrated)
    print(
        f"| {name} | {seconds:.2f} | {mapping:.1f} | {seconds + mapping:.1f} "
        f"| {len(pairs)} | {total:,} "
        f"| {100 * sum(false) / max(total, 1):.1f}% | {max(false, default=0)} "
        f"| {len(poses)} of {len(truth)} "
        f"| {100 * camera_error(poses, truth):.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser("bench-colmap", description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--uncalibrated", action="store_true")
    parser.add_argument("--repeat", action="store_true")
    options = parser.parse_args()
    places = [options.photos, options.photos / "collection"]
    folder = next((place for place in places if (place / "cameras.csv").is_file()), None)
    if folder is None:
        parser.error(f"neither {places[0]} nor {places[1]} holds cameras.csv")
    K, *others = (camera.K for camera in read_truth(folder).values())
    if not all(np.array_equal(K, other) for other in others):
        parser.error("the images must share one camera matrix")

    is_calibrated = not options.uncalibrated
    files = [folder / "cameras.csv", *sorted((folder / "images").iterdir())]
    cached = options.cache / cache_key(files, bytes([is_calibrated]))
    is_old = (cached / "seconds").exists() and not options.repeat
    if not is_old:
        run_colmap(folder, K if is_calibrated else None, cached)
    theirs = float((cached / "seconds").read_text())

    print(f"\n## Collection, with {'known' if is_calibrated else 'unknown'} intrinsics\n")
    print(
        "| | matching, s | mapping, s | both, s | pairs | matches | in false pairs "
        f"| largest false pair | registered | camera error, cm |\n{'|---' * 10}|"
    )
    print_row("`colmap exhaustive_matcher`", theirs, cached / "matched.db", folder, is_calibrated)
    with tempfile.TemporaryDirectory() as scratch:
        for flags in ([FEWER_MATCHES], []):
            database = Path(shutil.copy(cached / "features.db", scratch))
            ours = svmcv_colmap(database, *flags)
            name = " ".join(["svmcv-colmap", *flags])
            print_row(f"`{name}`", ours, database, folder, is_calibrated)
    note = " COLMAP's time is that of an earlier run: see --repeat." if is_old else ""
    print(f"\nsvmcv matches {theirs / ours:.1f} times as fast.{note}")


if __name__ == "__main__":
    main()
