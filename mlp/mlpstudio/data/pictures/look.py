"""How a data set's pictures look, and new pictures made to look the same.

A network knows a 7 only where, how large and how bold its training pictures had one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image, ImageDraw

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, PictureShape
from mlpstudio.data.pictures.decoding import WORKING_SIDE, resized
from mlpstudio.data.pictures.ink import BLANK, Marks, cropped, lifted

Strokes = Sequence[Sequence[tuple[float, float]]]  # (rightward, downward), in any unit

SAMPLED_VALUES = 500_000  # from which a look is learned
FINE_SIDE = 96  # marks are placed on a canvas of about this side, which is then reduced
MOST_STRETCH = 1.35
LEANS, NEIGHBOURS = (0, -0.2, 0.2, 0.35), 3


class Usual(NamedTuple):
    """The middle of some measure, and the range that nearly all the pictures keep to."""

    low: float
    middle: float
    high: float

    @classmethod
    def of(cls, values: Array, outside: float = 0.01) -> "Usual":
        return cls(*np.quantile(values, (outside, 0.5, 1 - outside)).tolist())

    def admits(self, value: Array, slack: float) -> bool:
        return bool(self.low - slack <= value[0] <= self.high + slack)


@dataclass(frozen=True)
class Hand:
    """How marks stand on the paper. Lengths are in pixels, and shades run from 0 to 1."""

    paper: float
    ink: float
    size: Usual  # the share of the picture that a mark fills, in its fuller direction
    slimness: Usual  # its width over its height
    down: Usual
    across: Usual
    pen: Usual

    @classmethod
    def of(cls, shades: Array) -> "Hand | None":
        """None for photographs. `shades` is (pictures, height, width, channels)."""
        flat = shades.reshape(len(shades), -1, shades.shape[3])
        paper = float(np.median(shades[:, [0, 0, -1, -1], [0, -1, 0, -1]]))
        differences = flat - paper
        sign = np.sign(np.power(differences, 3).sum())
        ink = (differences * sign).max(axis=2)
        bare = (np.abs(differences).max(axis=2) < 1.5 * BLANK).mean(axis=1)
        marked = (bare > 0.2) & (ink.max(axis=1) > BLANK)
        if marked.mean() < 0.8:
            return None
        strongest = ink[marked].max(axis=1, keepdims=True)
        ink = np.where(ink[marked] > BLANK / 2, ink[marked] / strongest, 0)
        marks = Marks.of(ink.reshape(-1, *shades.shape[1:3]))
        return cls(
            paper,
            paper + float(sign * np.median(strongest)),
            Usual.of(_size(marks.height, marks.width, shades.shape[1:])),
            Usual.of(marks.width / marks.height, outside=0.1),
            *map(Usual.of, (marks.down, marks.across, marks.pen)),
        )

    def is_like(self, shades: Array) -> bool:
        """Whether one picture could be among those of the data set as it is."""
        ink = ((shades - self.paper) / (self.ink - self.paper)).max(axis=2)
        if abs(np.median(ink[[0, 0, -1, -1], [0, -1, 0, -1]])) > 0.1 or ink.max() < 0.7:
            return False
        marks = Marks.of(np.where(ink > BLANK, ink / ink.max(), 0)[None])
        slack = max(shades.shape) / 50
        return (
            self.size.admits(_size(marks.height, marks.width, shades.shape), 0.03)
            and self.down.admits(marks.down, slack)
            and self.across.admits(marks.across, slack)
            and self.pen.admits(marks.pen, 0)
        )


@dataclass(frozen=True, eq=False)
class Look:
    shape: PictureShape
    pixel_range: tuple[float, float]
    hand: Hand | None  # None for photographs, which are only resized
    examples: Array | None = None  # some of the pictures, as rows of shades

    def drawn(self, strokes: Strokes) -> Array:
        hand = self.hand or plain_hand(self.shape)
        lines = [np.array(stroke, float) for stroke in strokes if len(stroke)]
        if not lines:
            return self._row(np.full(self.shape, hand.paper))
        return self._most_usual(
            hand, lambda lean: self._written([line @ [[1, 0], [lean, 1]] for line in lines], hand)
        )

    def fitted(self, image: Image.Image) -> Array:
        """`image` is in mode L or RGB."""
        hand, as_it_is = self.hand, resized(image, self.shape) / 255
        if hand is None or hand.is_like(np.atleast_3d(as_it_is)):
            return self._row(as_it_is)
        if hand.is_like(np.atleast_3d(negative := 1 - as_it_is)):
            return self._row(negative)
        image = image.convert("RGB" if self.shape[2:] else "L")
        image.thumbnail((2 * WORKING_SIDE, 2 * WORKING_SIDE))
        ink = lifted(np.atleast_3d(np.asarray(image, np.float32) / 255))
        if not ink.any():
            return self.drawn([])
        ink = cropped(ink)
        pen = Marks.of(ink.max(axis=2)[None]).pen[0] / max(ink.shape[:2])
        mark = Image.fromarray((255 * (ink if self.shape[2:] else ink[..., 0])).astype(np.uint8))
        return self._most_usual(hand, lambda lean: self._traced(_leaning(mark, lean), pen, hand))

    def _most_usual(self, hand: Hand, mark: Callable[[float], Image.Image]) -> Array:
        """People lean their writing differently, so the lean nearest to the examples is taken."""
        if self.examples is None:
            return self._row(self._placed(mark(0), hand))
        tried = np.array([self._placed(mark(lean), hand).ravel() for lean in LEANS], np.float32)
        lengths = np.vecdot(tried, tried)[:, None] + np.vecdot(self.examples, self.examples)
        distances = np.sort(lengths - 2 * tried @ self.examples.T, axis=1)
        return self._row(tried[distances[:, :NEIGHBOURS].sum(axis=1).argmin()].astype(float))

    def _written(self, lines: list[Array], hand: Hand) -> Image.Image:
        """Strokes at their size on the fine canvas."""
        points, pen = np.concatenate(lines), self._pen(hand)
        (width, height), corner = np.ptp(points, axis=0), points.min(axis=0)
        room = self._room(hand, width, height, pen)
        scale = (room - pen) / (width or 1, height or 1)
        mark = Image.new("L", (round(room[0]), round(room[1])))
        draw = ImageDraw.Draw(mark)
        for line in lines:
            placed = (line - corner) * scale + (pen - 1) / 2
            # A slow hand sends many points for each step of the canvas.
            steps = np.diff(placed // (pen / 3), axis=0).any(axis=1)
            placed = np.vstack([placed[:1], placed[1:][steps], placed[-1:]])
            draw.line(placed.ravel().tolist(), 255, round(pen))
            for centre in placed.tolist():
                draw.circle(centre, (pen - 1) / 2, 255)
        return mark

    def _traced(self, mark: Image.Image, pen: float, hand: Hand) -> Image.Image:
        """Ink at its size on the fine canvas, and as bold as usual, or a ballpoint's line would
        vanish. `pen` is the width of its strokes, as a share of its longer side."""
        own = pen * max(self._room(hand, *mark.size, 0))
        more = max(round((self._pen(hand) - own) / 2), 0)
        width, height = (self._room(hand, *mark.size, 2 * more).round() - 2 * more).clip(1)
        mark = mark.resize((int(width), int(height)), Image.Resampling.BILINEAR)
        values = np.asarray(mark.crop((-more, -more, width + more, height + more)))
        for step in range(more):  # crosses and squares in turn make a nearly round pen
            tall = np.maximum.reduce([np.roll(values, by, 0) for by in (-1, 0, 1)])
            beside = tall if step % 2 else values
            values = np.maximum.reduce([tall, np.roll(beside, 1, 1), np.roll(beside, -1, 1)])
        usual = max(np.median(values[values >= values.max() / 3]), 1)
        return Image.fromarray((values * (255 / usual)).clip(0, 255).astype(np.uint8))

    def _pen(self, hand: Hand) -> float:
        """Among filled shapes, a line stays a line."""
        return min(hand.pen.middle, max(self.shape) / 5) * self._fine

    @property
    def _fine(self) -> int:
        return -(-FINE_SIDE // max(self.shape[:2]))

    def _room(self, hand: Hand, width: float, height: float, pen: float) -> Array:
        """The width and height on the fine canvas of a mark whose middle line spans these."""
        limits = hand.size.middle * self._fine * np.array([self.shape[1], self.shape[0]])

        def within_limits(width: float) -> Array:
            extent = np.array([width, height])
            room: Array = extent * ((limits - pen) / (extent + 1e-9)).min() + pen
            return room.clip(1)

        across, down = within_limits(width)
        usual = np.clip(across / down, hand.slimness.low, hand.slimness.high) * down
        stretch = (usual - pen) / max(across - pen, 1e-9)
        return within_limits(width * np.clip(stretch, 1 / MOST_STRETCH, MOST_STRETCH))

    def _placed(self, mark: Image.Image, hand: Hand) -> Array:
        """Shades, with the ink centred as usual, as far as the picture has room."""
        fine, (height, width) = self._fine, self.shape[:2]
        marks = Marks.of(np.atleast_3d(np.asarray(mark, np.float32) / 255).max(axis=2)[None])
        left = np.clip(hand.across.middle * fine - marks.across[0], 0, width * fine - mark.width)
        top = np.clip(hand.down.middle * fine - marks.down[0], 0, height * fine - mark.height)
        canvas = Image.new("RGB" if self.shape[2:] else "L", (width * fine, height * fine))
        canvas.paste(mark, (round(left), round(top)))
        ink = np.asarray(canvas.reduce(fine)) / 255
        shades: Array = hand.paper + (hand.ink - hand.paper) * ink
        return shades

    def _row(self, shades: Array) -> Array:
        low, high = self.pixel_range
        row: Array = low + (high - low) * shades.ravel()
        return row.round() if high > 1 else row


def _leaning(mark: Image.Image, lean: float) -> Image.Image:
    size, left = (mark.width + round(abs(lean) * mark.height), mark.height), min(lean, 0)
    matrix = 1, -lean, left * mark.height, 0, 1, 0
    sheared = mark.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return sheared.crop(sheared.getbbox())


def _size(height: Array, width: Array, shape: PictureShape) -> Array:
    size: Array = np.maximum(height / shape[0], width / shape[1])
    return size


def plain_hand(shape: PictureShape) -> Hand:
    """Light on dark, centred, and of any proportions: for drawings that start a data set."""

    def exactly(value: float) -> Usual:
        return Usual(value, value, value)

    down, across, pen = map(exactly, (shape[0] / 2, shape[1] / 2, max(shape[:2]) / 8))
    return Hand(0.0, 1.0, exactly(0.75), Usual(0, 1, np.inf), down, across, pen)


_looks: WeakKeyDictionary[Dataset, Look] = WeakKeyDictionary()


def look_of(dataset: Dataset) -> Look:
    dataset = dataset.labelled or dataset
    if dataset not in _looks:
        shape, (low, high) = dataset.schema.image_shape or (), dataset.pixel_range
        count = max(SAMPLED_VALUES // dataset.x.shape[1], 50)
        rows = np.random.default_rng(0).permutation(dataset.own_rows)[:count]
        shades = (np.nan_to_num(dataset.x[rows].astype(np.float32)) - low) / (high - low)
        hand = Hand.of(shades.reshape(len(rows), *shape[:2], -1))
        _looks[dataset] = Look(shape, (low, high), hand, shades if hand else None)
    return _looks[dataset]


def drawn_row(dataset: Dataset, strokes: Strokes) -> Array:
    """A row like those of `dataset.x`."""
    return look_of(dataset).drawn(strokes)
