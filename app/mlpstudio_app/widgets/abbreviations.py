"""Long names made short, without any two becoming the same."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from mlpstudio_app.widgets.text import shortened

HEAD = 4  # characters kept from a beginning that several names share


def abbreviated(names: Sequence[str], length: int) -> list[str]:
    """Each keeps its beginning. Those that begin alike keep the place where they differ."""
    short = [shortened(name, length) for name in names]
    if len(set(short)) == len(short):
        return short
    for places in _alike(short):
        shared = commonprefix([names[place] for place in places])  # noqa: RUF071
        word = max(map(shared.rfind, " _.")) + 1
        start = max(word if len(shared) - word <= 6 else len(shared) - 3, HEAD)
        for place in places:
            short[place] = shortened(f"{shared[:HEAD].rstrip()}…{names[place][start:]}", length)
    for places in _alike(short):  # they differ in two places, far apart
        for place in places:
            number = f" #{place + 1}"
            short[place] = shortened(short[place], length - len(number)) + number
    return short


def _alike(names: Sequence[str]) -> list[list[int]]:
    places = defaultdict(list)
    for place, name in enumerate(names):
        places[name].append(place)
    return [each for each in places.values() if len(each) > 1]
