import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, load


def stroke(app, *points):
    plot = app.tab.answers.plot
    app.drag(plot.viewport(), *(plot.pixel_at(*point) for point in points))


def test_a_stroke_adds_points_where_it_goes_and_is_one_undo_step(open_window):
    app = open_window(Model("moons"))
    card = app.tab.answers
    app.click(card.paint)
    app.choose(card.paint_tools.label, "class 1")
    path, bounds = [(-4, 3), (-3, 3), (-2, 3), (-1, 3)], card.plot.bounds
    stroke(app, *path)
    assert app.model.dataset.x[400:] == pytest.approx(np.array(path), abs=0.06)
    assert app.model.dataset.y[400:].tolist() == [1] * 4
    assert np.array(card.plot.bounds) == pytest.approx(np.array(bounds))
    app.press("Ctrl+Z")
    assert_array_equal(app.model.dataset.x, Model("moons").dataset.x)


def test_painting_and_erasing_keep_the_run_going(open_window, qtbot, tmp_path):
    model = Model("moons")
    model.train(20)
    app = open_window(model)
    tools = app.tab.answers.paint_tools
    app.click(app.tab.answers.paint)
    app.click(tools.tool.buttons["erase"])
    stroke(app, model.dataset.x[0], model.dataset.x[0])
    assert not (app.model.dataset.x == model.dataset.x[0]).all(axis=1).any()
    assert_array_equal(app.model.network.parameters, model.network.parameters)
    held_out = {tuple(row) for row in app.model.dataset.x[app.model.split.validation]}
    assert held_out <= {tuple(row) for row in model.dataset.x[model.split.validation]}
    app.click(tools.tool.buttons["spray"])
    app.press("Space")
    stroke(app, (0, 3), (1, 3))
    assert app.player.playing
    qtbot.waitUntil(lambda: app.player.frame.epoch > 22)
    assert app.player.frame.marks[0].text == "points painted"
    app.document.save(tmp_path / "painted.mlp")
    assert_array_equal(load(tmp_path / "painted.mlp").dataset.x, app.model.dataset.x)


def test_a_cleared_plane_takes_a_new_class_and_learns_it(open_window):
    app = open_window(Model("moons"))
    tools = app.tab.answers.paint_tools
    app.click(app.tab.answers.paint)
    app.click(tools.clear)
    assert len(app.model.dataset) == 2
    app.choose(tools.label, "A new class")
    stroke(app, *((x, -3.2) for x in np.linspace(-4, -1, 7)))
    assert app.model.dataset.schema.classes == (0, 1, 2)
    app.train()
    assert app.model.predict([-3, -3.2]).tolist() == [2]
