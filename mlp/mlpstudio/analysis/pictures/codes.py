"""An autoencoder's two halves: from pictures to the values in its narrowest layer, and back."""

from typing import Any, NamedTuple

import numpy as np

from mlpstudio.analysis.metrics import NumberScores
from mlpstudio.arrays import Array, as_numbers
from mlpstudio.data.dataset import Dataset
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network


def code_place(network: Network) -> int:
    """Where the narrowest hidden layer is in `network.shape`. Without one, the inputs."""
    hidden = network.shape[1:-1]
    return 1 + hidden.index(min(hidden)) if hidden else 0


def has_map(model: Model) -> bool:
    """Whether it is an autoencoder whose codes are points of a plane."""
    return model.dataset.reproduces and model.network.shape[code_place(model.network)] == 2


def encode(model: Model, pictures: Any, network: Network | None = None) -> Array:
    """A row of codes for each picture. Of a committee, member 1's."""
    network = _autoencoder(model, network)
    x = _rows(pictures, len(model.dataset.schema.inputs), "pictures")
    codes = [
        network.trace(model.preparation.features(x[chunk]))[code_place(network)].inputs.T
        for chunk in model.preparation.chunks(len(x))
    ]
    return np.concatenate(codes)


def decode(model: Model, codes: Any, network: Network | None = None) -> Array:
    """The picture for each row of codes, whether or not any real picture has them."""
    network = _autoencoder(model, network)
    place = code_place(network)
    values = _rows(codes, network.shape[place], "codes").astype(network.dtype).T
    with np.errstate(all="ignore"):
        for layer in network.layers[place:]:
            values = layer.forward(values, training=False, random=None).passed_on
        return model.interpret(values.T).reshape(-1, *model.dataset.schema.image_shape or ())


class CopyErrors(NamedTuple):
    """Each is a root mean square, in the pixels' own units."""

    by_row: Array
    by_class: Array  # NaN for a class without rows
    by_pixel: Array  # (height, width)


def copy_errors(scores: NumberScores, labelled: Dataset) -> CopyErrors:
    squares, classes = np.square(scores.residuals), labelled.y[scores.rows]
    by_row, count = squares.mean(axis=1), len(labelled.schema.classes)
    with np.errstate(invalid="ignore"):
        by_class = np.bincount(classes, by_row, count) / np.bincount(classes, minlength=count)
    by_pixel = squares.mean(axis=0).reshape(*(labelled.schema.image_shape or ())[:2], -1)
    return CopyErrors(np.sqrt(by_row), np.sqrt(by_class), np.sqrt(by_pixel.mean(axis=2)))


def _autoencoder(model: Model, network: Network | None) -> Network:
    if not model.dataset.reproduces:
        raise StudioError("This needs an autoencoder: a network that reproduces its pictures.")
    return network or model.active_network()


def _rows(values: Any, width: int, name: str) -> Array:
    """One or many, each flat or in its own shape."""
    array = as_numbers(values, name)
    if not array.size or width not in (array.size, array[:1].size):
        raise StudioError(f"Each of the {name} needs {width:,} values.")
    return array.reshape(-1, width)
