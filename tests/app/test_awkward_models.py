"""Every tab on the same awkward data. An exception or a Qt warning fails the test."""

import numpy as np
import pytest

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.data.dataset import Input, Schema
from mlpstudio.data.pictures.pixels import picture_dataset

RANDOM = np.random.default_rng(0)
COLOURED = np.random.default_rng(1).integers(0, 256, (12, 9, 11, 3), np.uint8)


def mixed(rows, **target):
    inputs = (
        Input(name="<b>size</b>"),
        Input(name="=1+1", kind="category", categories=("<=50K", "a&b", "c")),
        Input(name="day", kind="date"),
        Input(name="constant"),
    )
    x = np.column_stack(
        [RANDOM.normal(1e9, 1, rows), np.arange(rows) % 3, 18000 + np.arange(rows), np.ones(rows)]
    )
    x[::7, :3] = np.nan
    schema = Schema(name="<i>odd", inputs=inputs, **target)
    y = np.arange(rows) % len(schema.classes) if schema.classes else RANDOM.normal(size=(rows, 2))
    return Model(Dataset(schema, x, y))


def edited(name, **changes):
    paths = {key.replace("__", "."): value for key, value in changes.items()}
    return Model(starting_project(name).edit(paths))


MODELS = {
    "no hidden layer": lambda: edited("xor", network__hidden=[]),
    "diverging": lambda: edited("sine", training__optimizer="sgd", training__learning_rate=1e6),
    "one input, classes": lambda: Model(Dataset.from_arrays([1, 2, 3], [0, 1, 1], classify=True)),
    "single row": lambda: Model([[0.05, 0.1]], [[0.01, 0.99]]),
    "constant target": lambda: Model(Dataset.from_arrays(np.eye(6), [2] * 6, classify=False)),
    "mixed, many classes": lambda: mixed(90, targets=("kind",), classes=tuple("abcdefghijklmno")),
    "mixed, two targets": lambda: mixed(30, targets=("<u>y", "z")),
    "normalised, with skips": lambda: Model("moons", hidden=(3, 3), norm="batch", residual=True),
    "pictures": lambda: Model("digits"),
    "colour, two classes": lambda: Model(picture_dataset(COLOURED, [0, 1] * 6, "noise")),
    "autoencoder": lambda: Model(
        picture_dataset(COLOURED, [0, 1] * 6, "noise"), autoencoder=True, hidden=(2,)
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_tab_draws_and_leaves_the_run_alone(open_window, qtbot, name):
    model = MODELS[name]()
    model.train(2)
    before = model.network.state.copy()
    app = open_window(model)
    for title in app.window.tabs.titles:
        tab = app.turn_to(title)
        tab.settle(app.player.frame)
        qtbot.wait(40)
        assert not app.window.grab().isNull()
        assert app.window.minimumSizeHint().width() <= 1280, title
        assert app.window.minimumSizeHint().height() <= 690, title
    assert np.array_equal(app.model.network.state, before)


def test_a_fault_in_showing_a_tab_is_reported_and_the_program_lives(open_window, qtbot):
    app = open_window(Model("xor"))
    train = app.tab
    app.turn_to("Data")
    app.document.replace("Other data", lambda: Model("moons"))
    train.prepare = lambda model: np.zeros(1)[[4]]
    with qtbot.capture_exceptions() as faults:
        app.window.tabs.turn_to("Train")
    assert [kind for kind, *_ in faults] == [IndexError]
