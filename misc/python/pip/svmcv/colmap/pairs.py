"""Which pairs to match: all, a window of neighbours, or a list in COLMAP's format."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from .errors import InputError

Pair = tuple[int, int]  # image ids, the lower first
# Gives an image's partners. Those of a lower id are ignored, since a pair belongs to its lower id.
Selection = Callable[[int], Iterable[int]]


def ordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def all_pairs(names: Mapping[int, str]) -> Selection:
    return lambda _: names


def window_pairs(names: Mapping[int, str], width: int) -> Selection:
    """Neighbours in the order of the names, as for COLMAP's sequential matcher."""
    order = sorted(names, key=names.__getitem__)
    place = {image: i for i, image in enumerate(order)}
    return lambda image: order[max(place[image] - width, 0) : place[image] + width + 1]


def given_pairs(pairs: Iterable[Pair]) -> Selection:
    partners = defaultdict(list)
    for pair in pairs:
        partners[min(pair)].append(max(pair))
    return lambda image: partners.get(image, ())


def listed_pairs(names: Mapping[int, str], path: Path) -> Selection:
    """Reads two names from the start of each line, with # for comments."""
    # macOS spells accents in file names as two characters, and keyboards as one.
    ids = {unicodedata.normalize("NFC", name): image for image, name in names.items()}
    ids.update((name, image) for image, name in names.items())
    pairs = []
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(map(str.strip, file), 1):
                readings = _readings(line, ids)
                if len(readings) == 1:
                    pairs += readings
                elif line and not line.startswith("#"):
                    raise InputError(f"{path}, line {number}: {_fault(line, ids)}")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not pairs:
        raise InputError(f"{path} lists no pairs")
    return given_pairs(pairs)


def _find(name: str, ids: Mapping[str, int]) -> int | None:
    bare = re.sub(r'^"([^"]*)"$', r"\1", name)  # as a spreadsheet quotes it
    return ids.get(name, ids.get(bare, ids.get(unicodedata.normalize("NFC", bare))))


def _readings(line: str, ids: Mapping[str, int]) -> list[tuple[int, int]]:
    """Returns each way to read two names from the line's start, which may hold spaces."""
    gaps = [*re.finditer(r"\s+|$", line)]
    readings: dict[tuple[int, int], tuple[bool, ...]] = {}
    for k, gap in enumerate(gaps):
        if (first := _find(line[: gap.start()], ids)) is None:
            continue
        for end in gaps[k + 1 :]:
            second, rest = _find(line[gap.end() : end.start()], ids), line[end.end() :]
            # As COLMAP does, skip a score or a comment. A third name may mean more pairs.
            if second is not None and not (rest and _find(rest.split()[0], ids) is not None):
                readings[first, second] = not rest, "\t" in gap[0], "\t" in end[0], rest[:1] == "#"
    # Whole lines come first. A tab or a # tells where a name ends, if spaces do not.
    return [pair for pair, marks in readings.items() if marks == max(readings.values())]


def _fault(line: str, ids: Mapping[str, int]) -> str:
    words = line.partition(" #")[0].split()
    unknown = [word for word in words[:2] if _find(word, ids) is None]
    if len(_readings(line, ids)) > 1:
        return f"{line!r} can be read as several pairs: put a tab after each name"
    if len(words) > 2 and not unknown:
        return f"{line[:200]!r} has more than two image names: give each pair a line"
    if len(words) == 2 and unknown:
        cause = f"the database has no image {unknown[0]!r}"
    else:
        cause = f"{line[:200]!r} is not two of the database's image names with a space between"
    return f"{cause} (its names are like {next(iter(ids))!r})"
