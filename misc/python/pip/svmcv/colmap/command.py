"""Matches the images of a COLMAP database, in place of `colmap exhaustive_matcher`.

Pairs that are done are skipped, so the same command resumes a run that was stopped.
"""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path

import svmcv

from .cameras import EQUIRECTANGULAR, MODELS
from .database import Images, has_matches, open_database
from .errors import InputError
from .exploration import SMALL_COLLECTION, Exploration
from .matching import Job
from .pair_tables import PairTables
from .pairs import Pair, Selection, all_pairs, given_pairs, listed_pairs, ordered, window_pairs
from .progress import Progress, say
from .search import ImageSearch
from .thinning import thin
from .two_view import MIN_INLIERS
from .view_graph import Edge, ViewGraph
from .workers import cluster_workers, local_workers

EXIT_INTERRUPTED = 130  # as a shell reports SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    options = _parse(arguments)
    try:
        with open_database(options.database) as database:
            images = Images(database)
            _report_images(images, has_matches(database))
            selection = _select(images, options)
            address = options.scheduler
            with cluster_workers(address) if address else local_workers(options.threads) as workers:
                tables = PairTables(database, images)
                job = Job(images, tables, workers)
                if options.pairs or options.exhaustive or len(job.described) <= SMALL_COLLECTION:
                    _match(job, tables, selection)
                else:
                    _match(job, tables, given_pairs(tables.imported))
                    _explore(job, images, tables, options.window)
            _check(tables, options.keep_inconsistent)
            _thin(tables, images, options.max_matches)
    except InputError as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        say("stopped. Run the same command to resume.")
        return EXIT_INTERRUPTED
    return 0


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("svmcv-colmap", description=__doc__)
    parser.add_argument(
        "database", metavar="DATABASE", type=Path, help="as `colmap feature_extractor` wrote it"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--exhaustive", action="store_true", help="match all pairs, even of a large collection"
    )
    which.add_argument(
        "--window", type=_count, metavar="N", help="match the next N images by name, and loops"
    )
    which.add_argument(
        "--pairs", type=Path, metavar="FILE", help="match the two image names on each line"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--threads", type=_count, metavar="N", help="by default, one for each core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--keep-inconsistent",
        action="store_true",
        help="give the mapper also the pairs that stronger ones contradict",
    )
    parser.add_argument(
        "--max-matches",
        type=partial(_count, least=MIN_INLIERS),
        default=svmcv.MAX_MATCHES,
        metavar="N",
        help="give the mapper at most N well-spread inliers of a pair: 300 speed it up",
    )
    return parser.parse_args(arguments)


def _count(text: str, least: int = 1) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
    return min(int(text), sys.maxsize)


def _report_images(images: Images, has_matches: bool) -> None:
    every = images.by_id.values()
    ready = sum(image.has_descriptors or (has_matches and image.keypoints > 0) for image in every)
    if ready < 2:
        raise InputError(
            f"{ready} of the database's {len(every)} images have keypoints with descriptors or "
            "matches, and matching takes two: run `colmap feature_extractor`, or import matches"
        )
    for notice, names in (
        ("skipping the images without features", [i.name for i in every if not i.keypoints]),
        (
            "verifying only imported matches of the images without descriptors",
            [i.name for i in every if i.is_usable and not i.has_descriptors],
        ),
        (
            "leaving the pairs of EQUIRECTANGULAR images to COLMAP's own matcher",
            [i.name for i in every if i.model == EQUIRECTANGULAR],
        ),
    ):
        if names:
            say(f"{notice}: {len(names)}, such as {names[0]!r}")
    for model in sorted({image.model for image in every} - {*MODELS, EQUIRECTANGULAR}):
        say(f"cannot undistort COLMAP's camera model {model}: its images count as uncalibrated")


def _select(images: Images, options: argparse.Namespace) -> Selection:
    names = {key: image.name for key, image in images.by_id.items()}
    if options.pairs:
        return listed_pairs(names, options.pairs)
    return window_pairs(names, options.window) if options.window else all_pairs(names)


def _match(job: Job, tables: PairTables, selection: Selection) -> None:
    reopened = given_pairs(tables.reopened)

    def wanted(image: int) -> list[int]:
        return [*selection(image), *reopened(image)]

    done, pending = job.count(wanted)
    if done:
        say(f"skipping {done:,} of {done + pending:,} pairs, which are done")
    with closing(Progress("matched", "pairs", pending)) as progress:
        job.run(wanted, progress)


def _explore(job: Job, images: Images, tables: PairTables, window: int | None) -> None:
    ids = sorted(job.described, key=lambda image: (images.by_id[image].name, image))
    search = ImageSearch(ids, images.read_features)
    with closing(Progress("matched", "pairs")) as progress:

        def match(pairs: list[Pair]) -> list[Pair]:
            keys = [ordered(ids[a], ids[b]) for a, b in pairs]
            selection = given_pairs(keys)
            progress.expect(job.count(selection)[1])
            job.run(selection, progress)
            return [pair for pair, key in zip(pairs, keys, strict=True) if tables.is_linked(key)]

        Exploration(len(ids), window, search.scores, match).run()


def _check(tables: PairTables, keep_inconsistent: bool) -> None:
    if keep_inconsistent:
        tables.write_verdicts(lambda _: True, is_final=False)
    elif tables.has_unchecked():
        graph = ViewGraph(tables.read_inliers)
        with closing(Progress("checked", "pairs", tables.count()[0])) as progress:

            def is_consistent(edge: Edge) -> bool:
                progress.advance(1)
                return graph.add(edge)

            tables.write_verdicts(is_consistent, is_final=True)
    total, withheld = tables.count()
    say(f"{total - withheld:,} pairs match, and {withheld:,} more are withheld as inconsistent")


def _thin(tables: PairTables, images: Images, limit: int) -> None:
    read = lru_cache(1)(images.read_features)  # pairs come in the order of their first images
    tables.write_thinned(limit, lambda pair, inliers: thin(inliers, read(pair[0]), limit))
