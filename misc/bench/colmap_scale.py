"""Times the search of svmcv-colmap beside --exhaustive, and counts the pairs that it keeps.

doc/colmap.md defines the scores. scripts/bench-colmap builds what this needs, and runs it.
"""

import argparse
import csv
import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np
from colmap_collection import EXTRACTION, FEWER_MATCHES, cache_key, svmcv_colmap
from reconstruction import (
    MAX_IMAGES,
    Array,
    Pose,
    colmap,
    degrees_between,
    map_poses,
    query,
    relative_pose,
)

STRONG = 100  # inliers
# The generated survey: features in an image, and its step, as a share of the image's side.
FEATURES, STEP = 4000, 0.6
TIMED_IMAGES = 50  # whose pairs tell what --exhaustive spends on a rejected one

Pair = tuple[int, int]


def read_pairs(scene: Path) -> list[tuple[list[str], Array]]:
    """Returns each line's two names and its numbers."""
    with (scene / "pairs.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return [([f"{scene.name}/{n}" for n in row[:2]], np.array(row[2:], float)) for row in rows]


def extract(folder: Path, cache: Path) -> Path:
    """Returns a database of all scenes' features and true intrinsics."""
    files = sorted([*folder.glob("*/pairs.csv"), *folder.glob("*/*.jpg")])
    cached = cache / f"scenes-{cache_key(files)}.db"
    if cached.exists():
        return cached
    matrices = {
        name: np.add(numbers[4 * k : 4 * k + 4], [0, 0, 0.5, 0.5])
        for path in sorted(folder.glob("*/pairs.csv"))
        for names, numbers in read_pairs(path.parent)
        for k, name in enumerate(names)
    }
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        path, listed = Path(scratch, "features.db"), Path(scratch, "images.txt")
        listed.write_text("\n".join(sorted(matrices)))
        paths = {"database_path": path, "image_path": folder, "image_list_path": listed}
        colmap("feature_extractor", {**paths, **EXTRACTION})
        statement = """UPDATE cameras SET model = 1, params = ?, prior_focal_length = 1
            WHERE camera_id = (SELECT camera_id FROM images WHERE name = ?)"""
        for name, params in matrices.items():
            query(path, statement, params.tobytes(), name)
        return path.rename(cached)


def generate(path: Path, count: int) -> list[Pair]:
    """Writes an aerial survey of rough ground, in random order. Returns the pairs that overlap."""
    rng = np.random.default_rng(1)
    across = int(np.ceil(np.sqrt(count)))
    centres = rng.permutation(np.transpose(np.divmod(np.arange(count), across))) * STEP
    centres += rng.uniform(-0.1, 0.1, centres.shape)
    colmap("database_creator", {"database_path": path})
    params = np.array([1600.0, 800, 800]).tobytes()
    query(path, "INSERT INTO cameras VALUES (1, 0, 1600, 1600, ?, 1)", params)
    for image, centre in enumerate(centres, 1):
        keypoints, looks = [], []
        for tile in itertools.product(*(range(int(c + 0.4), int(c + 1.6) + 1) for c in centre)):
            ground = np.random.default_rng(tile)  # the same for each image that sees it
            places = np.add(tile, ground.random((FEATURES, 2))) - 1 - centre
            depths = 1 + 0.08 * np.sin(7 * (places + centre)).sum(1)
            pixels = 800 + 1600 * places / depths[:, None]
            sizes = 1.6 / np.sqrt(1 - ground.random(FEATURES))
            seen = (abs(pixels - 800) < 800).all(1)
            keypoints.append(np.column_stack([pixels, sizes, 0 * sizes])[seen])
            looks.append(-28 * np.log1p(-ground.random((FEATURES, 128), "f4")[seen]))
        rows, descriptors = np.concatenate(keypoints), np.concatenate(looks)
        rows[:, :2] += rng.normal(0, 0.4, (len(rows), 2))
        # Half of the features are clutter, which no other image repeats.
        is_clutter = rng.random(len(rows)) < 0.5
        descriptors[is_clutter] = rng.permuted(descriptors[is_clutter], axis=1)
        descriptors += 10 * rng.standard_normal(descriptors.shape, "f4")
        statement = "INSERT INTO images (image_id, name, camera_id) VALUES (?, ?, 1)"
        query(path, statement, image, f"{image}.jpg")
        blobs = rows.astype("f4"), descriptors.clip(0, 255).astype("u1")
        for table, blob in zip(("keypoints", "descriptors"), blobs, strict=True):
            values = [image, *blob.shape, blob.tobytes()]
            query(path, f"INSERT INTO {table} VALUES (?, ?, ?, ?)", *values)
    is_near = abs(centres - centres[:, None]).max(2) < 1.2  # at the greatest depth
    return [(int(a) + 1, int(b) + 1) for a, b in np.argwhere(np.triu(is_near, 1))]


def read_results(path: Path) -> tuple[dict[Pair, int], int]:
    """Returns the inliers of each pair that has some, and the number of pairs that were matched."""
    rows = query(path, "SELECT pair_id, inliers FROM svmcv_pairs")
    tried = len(query(path, "SELECT 1 FROM two_view_geometries"))
    return {divmod(pair, MAX_IMAGES): inliers for pair, inliers in rows}, tried


def match_listed(path: Path, pairs: list[Pair]) -> float:
    names = dict(query(path, "SELECT image_id, name FROM images"))
    listed = path.with_suffix(".txt")
    listed.write_text("".join(f"{names[a]}\t{names[b]}\n" for a, b in pairs))
    return svmcv_colmap(path, f"--pairs={listed}")


def clear(path: Path) -> None:
    colmap("database_cleaner", {"database_path": path, "type": "matches"})


def compare(name: str, path: Path, overlapping: list[Pair] | None = None) -> None:
    """Where the pairs that overlap are known, the time of --exhaustive is estimated."""
    seconds = svmcv_colmap(path)
    found, tried = read_results(path)
    clear(path)
    useful = match_listed(path, list(found))
    count = len(query(path, "SELECT 1 FROM images"))
    total = count * (count - 1) // 2
    rejected = max(total - len(found), 1)
    if overlapping is None:
        clear(path)
        exhaustive = svmcv_colmap(path, "--exhaustive")
        every, _ = read_results(path)
    else:
        match_listed(path, overlapping)
        every, _ = read_results(path)
        clear(path)
        sample = {*itertools.combinations(range(1, TIMED_IMAGES + 1), 2)}
        first, *others = sorted(sample - {*overlapping})
        idle = match_listed(path, [first])
        exhaustive = useful + rejected * (match_listed(path, others) - idle) / len(others)
    cells = [f"{count:,}", f"{tried:,} of {total:,}", f"{seconds:.1f} ({exhaustive:,.1f})"]
    after, before = (1000 * (each - useful) / rejected for each in (seconds, exhaustive))
    cells.append(f"{after:.3f} ({before:.2f})")
    for measure in (
        lambda pairs: sum(inliers >= STRONG for inliers in pairs.values()),
        len,
        lambda pairs: len({image for pair in pairs for image in pair}),
    ):
        cells.append(f"{measure(found):,} ({measure(every):,})")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def pose_error(a: Pose, b: Pose, numbers: Array) -> float:
    """The larger of the angles of rotation and translation, in degrees."""
    true = numbers[8:17].reshape(3, 3), numbers[17:] / np.linalg.norm(numbers[17:])
    return max(map(degrees_between, relative_pose(a, b), true))


def map_scenes(folder: Path, features: Path, path: Path) -> None:
    print(f"\n| scene | {FEWER_MATCHES} | matching, s | mapping, s | registered | pose error |")
    print(f"{'|---' * 6}|")
    for scene in sorted(each.parent for each in folder.glob("*/pairs.csv")):
        shutil.copy(features, path)
        query(path, "DELETE FROM images WHERE instr(name, ?) != 1", f"{scene.name}/")
        for flags in ([], [FEWER_MATCHES]):
            clear(path)
            matching = svmcv_colmap(path, *flags)
            poses, mapping = map_poses(path, folder, True)
            errors = [
                pose_error(poses[a], poses[b], numbers)
                for (a, b), numbers in read_pairs(scene)
                if a in poses and b in poses
            ]
            print(
                f"| {scene.name} | {'yes' if flags else 'no'} | {matching:.1f} | {mapping:.1f} "
                f"| {len(poses)} | {np.median(errors or np.inf):.2f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser("bench-colmap --scale", description=__doc__)
    parser.add_argument("photos", type=Path, nargs="?", help="a folder that holds pose/")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--generated", type=int, metavar="IMAGES")
    parser.add_argument("--mapper", action="store_true")
    options = parser.parse_args()
    folder = options.photos and options.photos / "pose"
    if not (any(folder.glob("*/pairs.csv")) if folder else options.generated):
        parser.error("give a folder that holds pose/SCENE/pairs.csv, or --generated")
    if options.generated and options.generated < TIMED_IMAGES:
        parser.error(f"--generated takes at least {TIMED_IMAGES} images")
    print(
        "In brackets: --exhaustive.\n\n| | images | pairs matched in full | s | ms a rejected pair "
        f"| pairs of {STRONG} inliers | linked pairs | linked images |\n{'|---' * 8}|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        if options.generated:
            path = Path(scratch, "generated.db")
            compare("generated", path, generate(path, options.generated))
        if folder:
            features, path = extract(folder, options.cache), Path(scratch, "photographs.db")
            shutil.copy(features, path)
            compare("photographs", path)
            if options.mapper:
                map_scenes(folder, features, path)


if __name__ == "__main__":
    main()
