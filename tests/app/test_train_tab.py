import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from driving import leans_to
from mlpstudio import Dataset, Model, starting_project
from mlpstudio.analysis.parts import Part
from mlpstudio_app.designer.pictures import thumbnail
from mlpstudio_app.plots.diagram.edges import Edges
from mlpstudio_app.plots.items import extremes
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.inputs import InputForm


def with_layers(data, *units):
    layers = [{"units": count, "activation": "relu"} for count in units]
    return Model(starting_project(data).edit({"network.hidden": layers}))


def on_edge(diagram, edge):
    x, y = diagram.places.along([edge], np.array([0.85]))
    return QPointF(x[0, 0], y[0, 0]).toPoint()


def test_all_nine_parameters_of_a_2_2_1_network_can_be_read(open_window):
    model = with_layers("xor", 2)
    model.network.parameters[:] = np.arange(1, 10) / 8
    app = open_window(model)
    diagram, read = app.tab.diagram, {}
    points = [on_edge(diagram, edge) for edge in diagram.edges.parts]
    for column in diagram.places.columns[1:]:
        points += [column.bias_at(unit).toPoint() for unit in range(column.units)]
    for point in points:
        app.hover(diagram, point)
        read[diagram.hover.heading.text()] = float(diagram.hover.details.text())
    assert sorted(read.values()) == (np.arange(1, 10) / 8).tolist()
    assert read["weight x2 → h1.1"] == model.network.layers[0].weights[1, 0]
    assert read["bias of output class 1"] == 9 / 8


def test_a_clicked_weight_can_be_set_and_undone(open_window):
    app = open_window(with_layers("xor", 2))
    before = app.model.network.layers[1].weights[1, 0]
    app.click(app.tab.diagram, on_edge(app.tab.diagram, Part("weight", 1, 0, 1)))
    editor = QApplication.activePopupWidget()
    app.type(editor.box, -2.5)
    editor.close()
    assert app.player.frame.network.layers[1].weights[1, 0] == -2.5
    app.press("Ctrl+Z")
    assert app.player.frame.network.layers[1].weights[1, 0] == before


def test_a_class_at_the_top_right_is_drawn_there_everywhere(open_window):
    x = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    model = Model(Dataset.from_arrays(x, (x > 0).all(axis=1), classify=True))
    model.train(100)
    app = open_window(model)
    diagram, plot = app.tab.diagram, app.tab.answers.plot
    plot.dots.hide()
    output = diagram.places.columns[-1].tiles[0]
    app.hover(diagram, output.center().toPoint())
    pictures = [
        plot.grab().toImage().copy(plot.mapFromScene(plot.box.sceneBoundingRect()).boundingRect()),
        diagram.grab(output.toRect()).toImage(),
        diagram.hover.picture.pixmap().toImage(),
        thumbnail(model.dataset, theme.colours).pixmap(76).toImage().scaled(8, 8).scaled(8, 8),
    ]
    for picture in pictures:
        quarters = picture.smoothScaled(2, 2)
        shades = [quarters.pixelColor(across, down) for down in (0, 1) for across in (0, 1)]
        assert [leans_to(shade, *theme.colours.classes[:2]) for shade in shades] == [0, 1, 0, 0]


def test_a_slice_says_so_and_rings_the_real_mistakes(open_window):
    model = Model("iris")
    model.train(3)
    app = open_window(model)
    card = app.tab.answers
    app.choose(card.slicer.up, "petal width (cm)")
    app.choose(card.slicer.across, "sepal width (cm)")
    assert "slice" in card.title.text()
    assert card.plot.across.labelText == "sepal width (cm)"
    before = card.plot.picture.image.copy()
    app.click(card.slicer.others)
    popup = QApplication.activePopupWidget()
    app.type(popup.findChild(InputForm).rows[2].box, 6.9)
    popup.close()
    assert card.view.held[2] == 6.9
    assert card.plot.picture.image != before
    labels = np.array(model.dataset.schema.classes)[card.sample.y]
    wrong = model.predict(card.sample.x) != labels
    assert wrong.any()
    assert card.plot.rings.data["visible"].tolist() == wrong.tolist()


def test_regression_plots_speak_in_the_targets_units(open_window):
    model = Model("three_inputs")
    model.train(5)
    card = open_window(model).tab.answers
    assert card.title.text() == "Predicted against actual"
    assert card.plot.dots.data["y"] == pytest.approx(model.predict(card.sample.x), abs=1e-3)
    model = Model("sine")
    model.train(5)
    curve = open_window(model).tab.answers.plot.curves[0]
    assert curve.yData == pytest.approx(model.predict(curve.xData), abs=1e-4)


def test_the_loss_plot_shows_the_history_linear_log_or_as_accuracy(open_window):
    model = Model("moons")
    history = model.train(30)
    app = open_window(model)
    plot = app.tab.loss.plot
    assert plot.validation.yData.tolist() == history.validation_loss.tolist()
    assert plot.best.data["x"] == history.validation_loss.argmin()
    app.click(app.tab.loss.log)
    assert 10**plot.train.yData == pytest.approx(history.train_loss)
    app.click(app.tab.loss.score)
    assert plot.train.yData.tolist() == history.train_score.tolist()
    app.hover(plot.viewport(), plot.pixel_at(20, 0.8))
    assert plot.hover.heading.text().startswith("Epoch 20")


def test_thinning_a_long_curve_keeps_its_spikes():
    values = np.ones(100_003)
    values[[12_345, 100_001]] = 9, -9
    kept = extremes(values, 240)
    assert len(kept) <= 244
    assert {0, 12_345, 100_001, 100_002} <= set(kept.tolist())


@pytest.mark.parametrize(("data", "units"), [("iris", (100, 100)), ("digits", (128, 64))])
def test_wide_layers_fit_without_overlap(open_window, data, units):
    diagram = open_window(with_layers(data, *units)).tab.diagram
    tiles = [
        tile for column in diagram.places.columns for tile in map(column.tile, range(column.shown))
    ]
    assert len(tiles) == sum(diagram.network.shape)
    assert all(diagram.rect().contains(tile.toRect()) for tile in tiles)
    assert not any(a.intersects(b) for at, a in enumerate(tiles) for b in tiles[:at])
    assert "strongest" in diagram.key()[-1].text


@pytest.mark.parametrize("units", [(5,), (100, 100)])
def test_the_edges_drawn_are_each_layers_largest_weights(units):
    network = with_layers("digits", *units).network
    edges = Edges.of(network)
    for at, layer in enumerate(network.layers):
        drawn = [layer.weights[part.source, part.unit] for part in edges.parts if part.layer == at]
        largest = np.sort(np.abs(layer.weights), axis=None)[-(96 // len(network.layers)) :]
        assert sorted(map(abs, drawn)) == largest.tolist()


def test_names_that_look_like_markup_stay_text(open_window):
    x = np.random.default_rng(0).normal(size=(40, 2))
    y = np.where(x[:, 0] > 0, "<=50K", "<b>x</b>")
    app = open_window(Model(Dataset.from_arrays(x, y, classify=True, inputs=["<i>a", "b&c"])))
    plot = app.tab.answers.plot
    assert plot.across.label.toPlainText().strip() == "<i>a"
    assert [entry.text for entry in plot.key()[:2]] == ["<=50K", "<b>x</b>"]
    app.hover(plot.viewport(), plot.pixel_at(0, 0))
    assert "for <=50K" in plot.hover.details.text()


@pytest.mark.parametrize("high", [5, 0.0005, 5e5, 5e9])
def test_an_axis_keeps_its_title_and_labels_apart_and_in_sight(qtbot, high):
    qtbot.addWidget(plot := Plot("Long words"))
    plot.resize(330, 200)
    plot.up.describe("How many hours do you study in a normal week?")
    plot.show_range((-high, high), (0, 1))
    plot.show()
    plot.grab()
    assert plot.up.label.toPlainText().strip().endswith("…")
    assert plot.up.label.sceneBoundingRect().top() >= -4  # its text begins 4 pixels in
    [(step, ticks)] = plot.across.tickValues(-high, high, plot.box.width())
    widths = map(QFontMetrics(font(11)).horizontalAdvance, plot.across.tickStrings(ticks, 1, step))
    middles = [plot.pixel_at(tick, 0).x() for tick in ticks]
    ends = [x + side * width / 2 for x, width in zip(middles, widths) for side in (-1, 1)]
    assert len(ends) >= 2
    assert [*ends, plot.width()] == sorted([*ends, plot.width()])
