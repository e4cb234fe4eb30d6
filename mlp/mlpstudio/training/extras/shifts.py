"""Small random moves of the training pictures, which teach a network that a 7 stays a 7."""

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.training.settings import TrainingSettings

MOVES, MOST_PLACES = 1024, 2**22  # working out a new move for each picture would double a step


class Shifts:
    """A picture's move follows from the seed, the epoch and its row alone. So there is no state to
    save, a continued run is exact, and Backprop can foresee the next batch."""

    def __init__(self, shape: tuple[int, ...], count: int, seed: int) -> None:
        self._sides, self._count, self._seed = np.array(shape[:2])[:, None], count, seed
        self._moves: tuple[tuple[float, float], Array] | None = None
        self._dealt: tuple[int, Array] | None = None

    def apply(self, x: Array, rows: Array, epoch: int, settings: TrainingSettings) -> Array:
        """`x` has one picture in each row, and `rows` says which they are."""
        moves, dealt, limits = self._moves, self._dealt, (settings.shift, settings.warp)
        if moves is None or moves[0] != limits:
            moves = self._moves = limits, self._draw_moves(*limits)
        sources, pixels = moves[1], moves[1].shape[1]
        if dealt is None or dealt[0] != epoch:
            random = random_stream(self._seed, "shifts", epoch)
            dealt = self._dealt = epoch, random.integers(len(sources), size=self._count)
        places = sources[dealt[1][rows]]
        places += np.arange(len(x))[:, None] * pixels
        moved: Array = x.reshape(len(x) * pixels, -1).take(places, axis=0, mode="clip")
        return moved.reshape(x.shape)

    def _draw_moves(self, shift: float, warp: float) -> Array:
        """For each move and each pixel, which pixel it takes its shade from. What would come
        from outside the picture repeats its edge."""
        random, sides = random_stream(self._seed, "shifts"), self._sides
        count, centre = min(MOVES, MOST_PLACES // int(sides.prod())), (sides - 1) / 2
        matrices = np.eye(2) + warp * random.uniform(-1, 1, (count, 2, 2))
        offsets = centre + shift * random.uniform(-1, 1, (count, 2, 1))
        grid = np.indices(sides.ravel().tolist()).reshape(2, -1) - centre
        sources = np.rint(matrices @ grid + offsets).clip(0, sides - 1).astype(np.intp)
        places: Array = sources[:, 0] * sides[1] + sources[:, 1]
        return places
