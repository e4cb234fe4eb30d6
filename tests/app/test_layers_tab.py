import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driving import leans_to
from mlpstudio import Dataset, Model, starting_project
from mlpstudio.analysis.layer_statistics import LayerStatistics
from mlpstudio_app.theme import theme
from mlpstudio_app.workspaces.layers.tab import PAGES


def trained(source, hidden=None, epochs=12, **training):
    project = starting_project(source).edit({f"training.{k}": v for k, v in training.items()})
    if hidden is not None:
        project = project.edit(
            {"network.hidden": [{"units": n, "activation": "tanh"} for n in hidden]}
        )
    model = Model(project, source if isinstance(source, Dataset) else None)
    model.train(epochs)
    return model


def open_page(app, title):
    tab = app.turn_to("Layers")
    app.click(next(chip for chip in tab.chips.buttons.values() if chip.text() == title))
    return tab.page


def test_two_units_are_shown_as_they_are_at_the_cursor(open_window):
    app = open_window(trained("moons", [2]))
    page = open_page(app, "Hidden space")
    app.player.seek(5)
    layer, dots = trained("moons", [2], 5).network.layers[0], page.cards[1].plot.dots.data
    expected = np.tanh(page.spaces.sample.features @ layer.weights + layer.biases)
    assert_allclose(np.c_[dots["x"], dots["y"]], expected, atol=1e-5)
    app.choose(page.cards[0].place, "Output: 1 × Sigmoid")
    assert page.cards[0].title.text() == "After the output"


def test_each_weight_is_painted_where_its_hover_says(open_window):
    model = trained("moons", [3], 0)
    model.network.layers[0].weights[:] = -1
    model.network.layers[0].weights[0, 2] = 1
    plot = open_page(open_window(model), "Weights").cards[0].plot
    image, inks = plot.grab().toImage(), (theme.colours.negative, theme.colours.positive)
    assert leans_to(image.pixelColor(plot.pixel_at(2, 0)), *inks) == 1
    assert leans_to(image.pixelColor(plot.pixel_at(2, 1)), *inks) == 0
    assert plot.facts_at(2, 0) == ["weight x1 → h1.3", "1"]
    assert plot.facts_at(0, 2) == ["bias of h1.1", "0"]


def test_digit_weights_are_upright_pictures(open_window):
    model = trained("digits", [6], 0)
    model.network.layers[0].weights[:] = -1
    model.network.layers[0].weights[7, 0] = 1  # the top right pixel
    plot = open_page(open_window(model), "Weights").cards[0].plot
    image, inks = plot.grab().toImage(), (theme.colours.negative, theme.colours.positive)
    top, bottom = plot.pixel_at(7.5, 0.5), plot.pixel_at(7.5, 7.5)
    assert top.y() < bottom.y()
    assert [leans_to(image.pixelColor(at), *inks) for at in (top, bottom)] == [1, 0]


def test_the_curves_cover_every_recorded_epoch_and_cost_nothing_hidden(open_window, monkeypatch):
    app = open_window(trained("moons", [4, 3]))
    page = open_page(app, "Over time")
    app.qtbot.waitUntil(lambda: page.measured.complete)
    epochs, spreads = page.plots[1].curves[1].getData()
    assert epochs.tolist() == list(range(13))
    expected = trained("moons", [4, 3], 5).network.layers[1].weights.std()
    assert spreads[5] == pytest.approx(expected)
    app.turn_to("Train")
    looks = []
    monkeypatch.setattr(LayerStatistics, "over", lambda *_: looks.append(1))
    app.press("Ctrl+Right")
    app.wait_until_still()
    assert not looks


def test_switching_off_changes_the_score_and_not_the_weights(open_window):
    app = open_window(trained("moons", [3], 30))
    before, page = app.model.network.parameters.copy(), open_page(app, "Switch off")
    app.click(page.diagram, page.diagram.places.columns[1].tiles[1].center().toPoint())
    app.choose(page.neuron, "h1.3")
    app.click(page.switch)
    first, last = app.model.network.layers
    x, y = app.model.prepared(app.model.split.validation)
    hidden = np.tanh(x @ first.weights + first.biases) * [1, 0, 0]
    accuracy = np.mean(((hidden @ last.weights + last.biases)[:, 0] > 0) == y)
    assert page.scores.text_at(1, 1) == f"{accuracy:.1%}"
    assert not page.plot.network.layers[1].weights[1:].any()
    assert_array_equal(app.model.network.parameters, before)
    assert not app.document.modified
    app.click(page.all_on)
    assert_array_equal(page.plot.network.parameters, before)


def test_every_page_takes_awkward_runs(open_window):
    x = np.random.default_rng(0).normal(size=(80, 4))
    gaps = np.where(x > 1.5, np.nan, x)
    models = [
        trained("xor", [], 0),
        trained("sine", [5], optimizer="sgd", learning_rate=10, batch_size=1),
        trained(Dataset.from_arrays(gaps, x[:, :2] ** 2, classify=False), [3, 1, 3, 3]),
        trained("iris"),
    ]
    app = open_window()
    for model in models:
        app.document.replace("Another", lambda model=model: model)
        for option in PAGES:
            page = open_page(app, option.title)
            if option.title == "Switch off":
                app.click(page.switch)
                assert page.scores.text_at(1, 2) not in ("–", "…")
            page.settle(app.player.frame)
            page.grab()
            assert (app.window.width(), app.window.height()) == (1280, 720)
