"""Builders and comparisons that several test files share."""

import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from hypothesis import settings
from numpy.testing import assert_array_equal

from mlpstudio import Dataset, Layer, Model, Network, Trainer, starting_project
from mlpstudio.cli.main import run
from mlpstudio.data.dataset import Input, Schema
from mlpstudio.presets import revise

FIXTURES = Path(__file__).parent / "fixtures"
XOR_X = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
XOR_Y = np.array([0, 1, 1, 0])
# Everything that makes a run depend on more than its weights.
RESTLESS = {"training.optimizer": "adam", "training.shuffle": True, "network.hidden.0.dropout": 0.2}

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=30)


def reference(name):
    return json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))


def network_from(layers):
    """A float64 network from dicts of activation, weights and biases."""
    blank = [Layer(len(layer["biases"]), layer["activation"]) for layer in layers]
    network = Network(len(layers[0]["weights"]), blank, dtype="float64")
    for layer, values in zip(network.layers, layers):
        layer.weights[:] = values["weights"]
        layer.biases[:] = values["biases"]
    return network


def line(weight=0.0, bias=0.0):
    """The network y = weight · x + bias, small enough to train by hand."""
    return network_from([{"activation": "identity", "weights": [[weight]], "biases": [bias]}])


def noisy_rows(count=40, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 3))
    return x, np.sin(x[:, :1]) + x[:, 1:2] * x[:, 2:] + random.normal(0, 0.3, (count, 1))


def regression_trainer(count=40, dropout=0.0, dtype="float64", **settings):
    network = Network(3, [Layer(5, "tanh", dropout=dropout), Layer(1)], dtype=dtype)
    return Trainer(network, *noisy_rows(count), **settings)


def model_of(data, changes=None):
    """The starting model of a built-in name or a Dataset, with changed settings."""
    project = revise(starting_project(data), changes or {})
    return Model(project, None if isinstance(data, str) else data)


def labelled(labels, rows_each=20):
    """Clouds far apart: the one for `labels[k]` lies around (5k, −5k)."""
    place = np.repeat(np.arange(len(labels)), rows_each)
    x = place[:, None] * [5.0, -5.0] + np.random.default_rng(0).normal(0, 0.3, (len(place), 2))
    return Dataset.from_arrays(x, np.array(labels)[place], classify=True)


def coloured_sizes():
    """A number with gaps and a category. Only red rows are ripe."""
    size = np.linspace(0, 1, 60)
    size[::7] = np.nan
    colour = np.arange(60) % 3
    colours = Input(name="colour", kind="category", categories=("blue", "green", "red"))
    schema = Schema(
        name="fruit", inputs=(Input(name="size"), colours), targets=("ripe",), classes=("no", "yes")
    )
    return Dataset(schema, np.column_stack([size, colour]), (colour == 2).astype(np.int64))


def assert_same_run(one, other):
    """Two trainers are in the same state, bit for bit."""
    assert one.epoch == other.epoch
    assert_array_equal(one.network.parameters, other.network.parameters)
    assert_array_equal(one.best_network().parameters, other.best_network().parameters)
    assert_array_equal(one.history.table, other.history.table)
    assert_array_equal(one.progress.optimizer.memory, other.progress.optimizer.memory)
    assert one.history.best_epoch == other.history.best_epoch
    assert one.history.marks == other.history.marks
    for stream in "shuffle_random", "dropout_random":
        states = [getattr(run.progress, stream).bit_generator.state for run in (one, other)]
        assert states[0] == states[1]


def assert_one_sentence(message):
    assert message.endswith(".")
    assert "\n" not in message
    assert len(message) < 600


def _softmax(z):
    return np.exp(z) / np.exp(z).sum(axis=-1, keepdims=True)


# The formulas as a textbook prints them, one row per sample, sharing no code with the core.
TEXTBOOK_ACTIVATIONS = {
    "identity": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": lambda z: (np.exp(z) - np.exp(-z)) / (np.exp(z) + np.exp(-z)),
    "relu": lambda z: np.where(z > 0, z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "elu": lambda z: np.where(z > 0, z, np.exp(z) - 1),
    "gelu": lambda z: 0.5 * z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))),
    "silu": lambda z: z / (1 + np.exp(-z)),
    "softplus": lambda z: np.log(1 + np.exp(z)),
    "sine": np.sin,
    "step": lambda z: np.heaviside(z, 0),
    "softmax": _softmax,
}
TEXTBOOK_LOSSES = {
    "squared_error": lambda a, y: (a - y) ** 2,
    "half_squared_error": lambda a, y: (a - y) ** 2 / 2,
    "absolute_error": lambda a, y: abs(a - y),
    "huber": lambda a, y: np.where(abs(a - y) <= 1, (a - y) ** 2 / 2, abs(a - y) - 0.5),
    "binary_cross_entropy": lambda a, y: -y * np.log(a) - (1 - y) * np.log(1 - a),
    "categorical_cross_entropy": lambda a, y: -y * np.log(a),
}


def textbook_outputs(network, x, masks=None):
    """`masks` maps a layer's index to the factors that dropout puts on its outputs."""
    for index, layer in enumerate(network.layers):
        x = TEXTBOOK_ACTIVATIONS[layer.activation.key](x @ layer.weights + layer.biases)
        x = x * (masks or {}).get(index, 1)
    return x


def textbook_loss(network, x, y, loss, l1=0.0, l2=0.0, masks=None):
    weights = np.concatenate([layer.weights.ravel() for layer in network.layers])
    if loss == "perceptron":  # Rosenblatt's criterion, for targets of −1 and 1
        linear = network.copy()
        linear.layers[-1].activation = SimpleNamespace(key="identity")
        mean = np.maximum(0, (1 - 2 * y) * textbook_outputs(linear, x, masks)).sum() / len(x)
    else:
        mean = TEXTBOOK_LOSSES[loss](textbook_outputs(network, x, masks), y).sum() / len(x)
    return mean + l1 * abs(weights).sum() + l2 / 2 * (weights**2).sum()


def textbook_gradient(network, *arguments, **options):
    """Central differences of `textbook_loss`, shaped like `network.parameters`."""
    twin, step = network.copy(dtype="float64"), 1e-6
    gradient = np.empty_like(twin.parameters)
    for index, value in enumerate(twin.parameters.tolist()):
        losses = []
        for moved in value + step, value - step:
            twin.parameters[index] = moved
            losses.append(textbook_loss(twin, *arguments, **options))
        twin.parameters[index] = value
        gradient[index] = (losses[0] - losses[1]) / (2 * step)
    return gradient


def written(path, header, rows, separator=",", encoding="utf-8"):
    """Save a table, with no header if that is None, and return its path."""
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows] if header else rows)
    return path


FRUIT_HEADER = ["id", "weight", "colour", "picked", "fruit"]


def fruit_rows(labels=("plum", "apple", "lime"), count=90):
    """Under FRUIT_HEADER. The kinds weigh about 20, 120 and 220, and each has its own colour."""
    random, rows = np.random.default_rng(0), []
    for row in range(count):
        kind = row % len(labels)
        weight = round(20 + 100 * kind + random.uniform(-9, 9), 1)
        picked = f"2024-03-{random.integers(1, 29):02}"
        rows.append([row + 1, weight, ("blue", "red", "green")[kind], picked, labels[kind]])
    return rows


def fruit_file(folder, labels=("plum", "apple", "lime"), **spelling):
    return written(folder / "fruit.csv", FRUIT_HEADER, fruit_rows(labels), **spelling)


def trained(*arguments, epochs=30, **options):
    model = Model(*arguments, **options)
    model.train(epochs)
    return model


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        assert_one_sentence(self.err.removesuffix("\n"))
        return self.err


def command(*arguments):
    """Run `mlp-studio` with these arguments in this process."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = run([str(argument) for argument in arguments], open_window=None)
    return Outcome(status, out.getvalue(), err.getvalue())
