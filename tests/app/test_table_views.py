"""The Train tab with a table of one's own, and with the small networks of a lecture."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from mlpstudio import Model


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The region matters most, then the size, and the two noises not at all."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("table") / "sales.csv"
    noise, size, other = random.normal(size=(3, 600))
    region = random.choice(["east", "north", "south", "west"], 600)
    sold = np.where(size + np.where(region < "s", 2, -2) > 0, "yes", "no")
    rows = zip(noise, size, other, region, sold)
    path.write_text(
        "noise,size,other,region,sold\n" + "\n".join(",".join(map(str, r)) for r in rows)
    )
    return path


@pytest.fixture
def app(open_window, table):
    model = Model(table, target="sold")
    model.train(25)
    app = open_window(model)
    app.tab.settle(app.player.frame)
    return app


def test_each_column_is_one_input_in_the_order_of_use(app):
    diagram = app.tab.diagram
    assert len(diagram.places.columns[0].tiles) == 4
    assert diagram.input_names()[:2] == ["region", "size"]
    app.hover(diagram, diagram.places.columns[0].tiles[0].center().toPoint())
    assert diagram.hover.heading.text() == "region"
    edge = next(part for part in diagram.edges.parts[::-1] if part.layer == part.source == 0)
    (name, value), real = diagram.facts(edge)[0], diagram.in_network(edge)
    assert name.startswith("weight region = ")
    assert float(value) == pytest.approx(
        app.model.network.layers[0].weights[real.source, real.unit]
    )


def test_the_answers_open_on_the_validation_rows_confusion(app):
    dataset, rows = app.model.dataset, app.model.split.validation
    expected = np.zeros((2, 2), int)
    np.add.at(expected, (dataset.y[rows], app.model.answers(dataset.x[rows]).argmax(axis=1)), 1)
    assert app.tab.answers.plot.counts.tolist() == expected.tolist()
    app.click(app.tab.answers.chips.by_key["effects"])
    region, size = app.tab.answers.plot.plots[:2]
    assert region.across.column.categories == ("east", "north", "south", "west")
    assert (region.effect.answers[:, 1] > 0.5).tolist() == [True, True, False, False]
    assert size.effect.answers[-1, 1] > size.effect.answers[0, 1]


def test_thumbnails_fold_away_and_a_files_answers_get_room(app, table):
    assert not app.find("source.xor").isVisible()
    card = app.turn_to("Predict").file
    with app.answering(table):
        app.click(card.open)
    app.qtbot.waitUntil(lambda: card.sheet.viewport().height() > 15 * card.sheet.rowHeight(0))
    app.click("source.samples")
    assert app.find("source.xor").isVisible()


def test_every_weight_is_printed_clear_of_the_others_and_can_be_clicked(open_window):
    app = open_window(Model("moons", hidden=(4, 3)))
    app.click(app.tab.network.weights)
    diagram = app.tab.diagram
    diagram.grab()
    centres = diagram.labels.centres
    assert len(centres) == app.model.network.parameters.size
    assert all(diagram.part_at(centre) == part for part, centre in centres.items())
    part, centre = list(centres.items())[-1]
    app.click(diagram, centre.toPoint())
    editor = QApplication.activePopupWidget()
    assert editor.which.value == part
    editor.close()


def test_a_small_network_leaves_most_room_to_the_boundary(open_window):
    tab = open_window(Model("moons")).tab
    box = tab.answers.plot.box
    assert box.width() * box.height() > tab.network.width() * tab.network.height()


def test_the_border_is_drawn_over_the_markers_where_the_classes_are_level(open_window):
    model = Model("moons")
    model.train(10)
    plot = open_window(model).tab.answers.plot
    points = np.column_stack(plot.border.getData())
    assert len(points) > 50
    assert model.probabilities(points) == pytest.approx(0.5, abs=0.01)
    assert plot.border.zValue() > plot.rings.zValue()


def test_neurons_are_added_up_one_by_one_to_the_fit(open_window):
    model = Model("sine", hidden=(3,))
    model.train(5)
    app = open_window(model)
    card = app.tab.answers
    app.click(card.chips.by_key["neurons"])
    plot = card.plot
    assert plot.total.yData == pytest.approx(model.predict(plot.total.xData), abs=1e-4)
    card.adding.setValue(1)
    assert plot.total.yData == pytest.approx(plot.curves[0].yData[:-1])
