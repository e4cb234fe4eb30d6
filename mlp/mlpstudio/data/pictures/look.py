"""From a drawing to a row that looks like the pictures which the network was trained on."""

from collections.abc import Sequence

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.strokes import picture_from


def drawn_row(dataset: Dataset, strokes: Sequence[Sequence[tuple[float, float]]]) -> Array:
    """A row like those of `dataset.x`. Points are (rightward, downward), in any unit."""
    height, width, *colours = dataset.schema.image_shape or ()
    row: Array = picture_from(strokes, (height, width)).repeat(colours or 1)
    return row * dataset.pixel_range[1]
