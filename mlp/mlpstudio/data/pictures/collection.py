"""Pictures as they were found, the choices for reading them, and their limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Origin, PictureShape
from mlpstudio.errors import StudioError
from mlpstudio.provenance import OPEN_TO_ALL
from mlpstudio.spec import Spec

Part = Literal["test", "validation"]

USUAL_SIDE, MAX_SIDE = 32, 128
LARGEST_KEPT = 48  # pictures of one size, up to this side, keep it
MAX_PICTURES = 1_000_000
MAX_VALUES = 250_000_000  # of all the pictures together; training holds four bytes for each


class PictureOptions(Spec):
    """None leaves the choice to the pictures."""

    picture_size: int | None = Field(default=None, ge=4, le=MAX_SIDE)  # of the longer side
    colour: bool | None = None

    def shape_for(self, sizes: Sequence[tuple[int, int]], in_colour: bool) -> PictureShape:
        """With the proportions of the middle one of these heights and widths."""
        height, width = sorted(sizes, key=lambda size: size[0] / size[1])[len(sizes) // 2]
        longest = max(map(max, sizes))
        keeps = longest <= (LARGEST_KEPT if len(set(sizes)) == 1 else USUAL_SIDE)
        scale = (self.picture_size or (longest if keeps else USUAL_SIDE)) / max(height, width)
        sides = max(round(height * scale), 1), max(round(width * scale), 1)
        return (*sides, 3) if (in_colour if self.colour is None else self.colour) else sides


@dataclass(frozen=True, eq=False)
class Pictures:
    name: str
    pixels: Array  # (count, height, width), and a last axis of 3 for colour
    labels: Array | None
    titles: Sequence[str] = ()  # of their files, if each has one
    notes: Sequence[str] = ()
    paths: Sequence[Path] = ()  # the files that held them all, which no output may replace
    permissions: int = OPEN_TO_ALL  # of their folder
    held_out: Mapping[Part, "Pictures"] = field(default_factory=dict)
    # What a table of pixels called its columns, and how it was written.
    pixel_names: Sequence[str] = ()
    label_name: str = "class"
    origin: Origin = field(default_factory=Origin)

    @property
    def shape(self) -> PictureShape:
        return self.pixels.shape[1:]


def shape_text(shape: PictureShape) -> str:
    return f"{shape[1]} × {shape[0]} pixels in {'colour' if shape[2:] else 'grey'}"


def check_amount(name: str, count: int, shape: PictureShape) -> None:
    if count > MAX_PICTURES:
        raise StudioError(f"{name} holds too many pictures: the limit is {MAX_PICTURES:,}.")
    if count * math.prod(shape) > MAX_VALUES:
        raise StudioError(
            f"{name} is too large: it holds {count:,} pictures of {shape_text(shape)}, and the "
            f"limit is {MAX_VALUES:,} values in all."
        )
