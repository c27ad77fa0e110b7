"""Which pairs to match: all, a window of neighbours, or a list in COLMAP's format."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from .errors import InputError

# Gives an image's partners. Those of a lower id are ignored, since a pair belongs to its lower id.
Selection = Callable[[int], Iterable[int]]


def all_pairs(names: Mapping[int, str]) -> Selection:
    return lambda _: names


def window_pairs(names: Mapping[int, str], width: int) -> Selection:
    """Neighbours in the order of the names, as for COLMAP's sequential matcher."""
    order = sorted(names, key=names.__getitem__)
    place = {image: i for i, image in enumerate(order)}
    return lambda image: order[max(place[image] - width, 0) : place[image] + width + 1]


def listed_pairs(names: Mapping[int, str], path: Path) -> Selection:
    """Reads two names a line, with # for comments."""
    # macOS spells accents in file names as two characters, and keyboards as one.
    ids = {unicodedata.normalize("NFC", name): image for image, name in names.items()}
    ids.update((name, image) for image, name in names.items())
    partners = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(map(str.strip, file), 1):
                readings = _readings(line, ids)
                if len(readings) == 1:
                    partners[min(readings[0])].append(max(readings[0]))
                elif line and not line.startswith("#"):
                    raise InputError(f"{path}, line {number}: {_fault(line, ids)}")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not partners:
        raise InputError(f"{path} lists no pairs")
    return lambda image: partners.get(image, ())


def _find(name: str, ids: Mapping[str, int]) -> int | None:
    return ids.get(name, ids.get(unicodedata.normalize("NFC", name)))


def _readings(line: str, ids: Mapping[str, int]) -> list[tuple[int, int]]:
    """Names may hold spaces, so each gap is tried as the one between them."""
    readings = []
    for gap in re.finditer(r"\s+", line):
        first = _find(line[: gap.start()], ids)
        if first is not None and (second := _find(line[gap.end() :], ids)) is not None:
            readings.append((first, second))
    # A tab tells the gap apart where spaces do not.
    if len(readings) > 1 and len(halves := line.split("\t")) == 2:
        tabbed = tuple(_find(half.strip(), ids) for half in halves)
        return [reading for reading in readings if reading == tabbed]
    return readings


def _fault(line: str, ids: Mapping[str, int]) -> str:
    words = line.split()
    if len(_readings(line, ids)) > 1:
        return f"{line!r} can be read as several pairs: put a tab between the two names"
    if len(words) == 2:
        unknown = next(word for word in words if _find(word, ids) is None)
        cause = f"the database has no image {unknown!r}"
    else:
        cause = f"{line[:200]!r} is not two of the database's image names with a space between"
    return f"{cause} (its names are like {next(iter(ids))!r})"
