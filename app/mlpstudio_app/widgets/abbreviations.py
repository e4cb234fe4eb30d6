"""Long names made short, without any two becoming the same."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix

HEAD = 4  # characters kept from a beginning that several names share


def abbreviated(names: Sequence[str], length: int) -> list[str]:
    """Each keeps its beginning. Those that begin alike keep the place where they differ."""
    short = [_cut(name, length) for name in names]
    for places in _alike(short):
        shared = commonprefix([names[place] for place in places])  # noqa: RUF071
        word = max(map(shared.rfind, " _.")) + 1
        start = max(word if len(shared) - word <= 6 else len(shared) - 3, HEAD)
        for place in places:
            short[place] = _cut(f"{shared[:HEAD]}…{names[place][start:]}", length)
    for places in _alike(short):  # they differ in two places, far apart
        for place in places:
            number = f" #{place + 1}"
            short[place] = _cut(short[place], length - len(number)) + number
    return short


def _cut(name: str, length: int) -> str:
    """It loses its middle, since the end often holds a category or a unit."""
    tail = length // 3
    return name if len(name) <= length else f"{name[: length - tail - 1]}…{name[-tail:]}"


def _alike(names: Sequence[str]) -> list[list[int]]:
    places = defaultdict(list)
    for place, name in enumerate(names):
        places[name].append(place)
    return [each for each in places.values() if len(each) > 1]
