import numpy as np
import pytest
from PySide6.QtCore import QPointF

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.analysis.contours import contour_segments
from mlpstudio.analysis.parts import Part
from mlpstudio.errors import StudioError

X = np.linspace(-1, 2, 20)
Y = 2.5 * X - 0.75


def line_model(epochs=0):
    """One weight and one bias under squared error, so the landscape is a known bowl."""
    dataset = Dataset.from_arrays(X[:, None], Y, classify=False)
    changes = {
        "network.hidden": [],
        "data.scale": False,
        "training.loss": "squared_error",
        "training.optimizer": "sgd",
        "training.learning_rate": 0.05,
    }
    model = Model(starting_project(dataset).edit(changes), dataset)
    model.train(epochs)
    return model


def finished(app):
    tab = app.tab

    def whole():
        view = tab.map.plot.view
        fresh = view and view.request.frame is app.player.frame and view.request.fine
        return bool(fresh and view.relief.done == 1 and not tab.survey.busy)

    app.qtbot.waitUntil(whole, timeout=20_000)
    return tab.map.plot.view


def test_the_map_is_the_true_bowl_and_the_arrow_points_down_it(open_window):
    app = open_window(line_model(6))
    tab = app.turn_to("Landscape")
    view = finished(app)
    x, y = (each.ravel() for each in app.model.prepared(app.model.split.train))
    w, b = np.meshgrid(view.relief.across, view.relief.up)
    expected = np.square(w[..., None] * x + b[..., None] - y).mean(axis=-1)
    assert view.relief.loss == pytest.approx(expected, rel=1e-3, abs=1e-5)
    assert expected.shape == (60, 60)
    present = app.model.network.parameters
    errors = present[0] * x + present[1] - y
    downhill = -np.array([errors @ x, errors.sum()])
    arrow = np.diff(np.array(tab.map.plot.arrow.getData())[:, :2]).ravel()
    assert arrow / np.hypot(*arrow) == pytest.approx(downhill / np.hypot(*downhill), abs=1e-3)
    path = np.transpose(tab.map.plot.path.getData())
    assert path == pytest.approx(app.model.trainer.timeline.curves([0, 1]), abs=1e-6)
    app.hover(tab.map.plot, tab.map.plot.pixel_at(*present))
    assert tab.map.plot.hover.heading.text() == f"Now: loss {np.mean(errors**2):.4g}"


def test_a_click_on_the_path_rewinds_and_the_map_follows(open_window):
    app = open_window(line_model(6))
    plot = app.turn_to("Landscape").map.plot
    second = finished(app).landscape.path[2]
    app.click(plot.viewport(), plot.pixel_at(*second))
    assert app.player.frame.epoch == 2
    landscape = finished(app).landscape
    assert landscape.present == pytest.approx(second)
    assert landscape.present_loss == pytest.approx(app.model.history.train_loss[2], rel=1e-5)
    assert plot.ahead.isVisible()


def test_parameters_are_chosen_by_edge_and_by_list_and_curves_are_kept(open_window):
    model = Model(
        starting_project("xor").edit({"network.hidden": [{"units": 2, "activation": "tanh"}]})
    )
    model.train(5)
    app = open_window(model)
    tab = app.turn_to("Landscape")
    for edge in Part("weight", 1, 0, 0), Part("weight", 1, 0, 1):
        x, y = tab.choice.diagram.places.along([edge], np.array([0.2]))
        app.click(tab.choice.diagram, QPointF(x[0, 0], y[0, 0]).toPoint())
    assert finished(app).request.parameters == (6, 7)
    assert tab.map.note.text().startswith("The other 7 parameters are held")
    app.click(tab.curves.keep)
    app.choose(tab.choice.pickers[1].parameter, "bias")
    assert np.array_equal(tab.curves.plot.values, model.trainer.timeline.curves([6, 8, 7]))
    app.choose(tab.choice.pickers[0].parameter, "bias")  # the other axis's, so they swap
    assert tab.choice.chosen == [8, 6]


def test_the_whole_run_of_two_parameters_lies_in_its_plane(open_window):
    app = open_window(line_model(20))
    tab = app.turn_to("Landscape")
    app.click(tab.map.chips.buttons["run"])
    assert finished(app).request.parameters is None
    assert "explain 100.0% of the path" in tab.map.note.text()


def test_it_comes_coarse_first_and_can_be_cancelled_and_finished(open_window, qtbot):
    app = open_window(Model("spiral"))
    tab = app.turn_to("Landscape")
    finished(app)
    shares = []

    def cancel_at_first(view):
        shares.append(view.relief.done)
        if len(shares) == 1:
            tab.map.button.click()

    tab.survey.found.connect(cancel_at_first)
    app.click(tab.map.chips.buttons["run"])
    qtbot.wait(300)
    assert len(shares) == 1
    assert tab.map.plot.view.relief.done < 0.05
    app.click(tab.map.button)
    assert finished(app).relief.done == 1


def test_it_follows_a_live_run_without_changing_it_and_rests_when_hidden(open_window, qtbot):
    app = open_window(line_model())
    tab = app.turn_to("Landscape")
    app.press("Space")
    qtbot.waitUntil(lambda: bool(tab.map.plot.view and tab.map.plot.view.epoch > 2))
    app.turn_to("Train")
    assert not tab.survey.busy
    app.player.pause()
    app.wait_until_still()
    alone = line_model(2)
    assert np.array_equal(app.model.trainer.timeline.parameters_at(2), alone.network.parameters)


def test_a_lesson_sets_the_tab_up_or_is_told_why_not(open_window):
    app = open_window(line_model(3))
    tab = app.turn_to("Landscape")
    tab.set_up({"parameters": ["b1.1", "w1.1.1"], "zoom": 2})
    assert finished(app).request[1:3] == ((1, 0), 2)
    for wrong in {"parameters": ["b1.1", "b1.1"]}, {"curves": ["b2.1"]}, {"view": "side"}:
        with pytest.raises(StudioError):
            tab.set_up(wrong)


@pytest.mark.parametrize("view", ["parameters", "run"])
def test_a_diverged_run_still_has_a_map(open_window, view):
    model = line_model()
    model.under(model.project.edit({"training.learning_rate": 1000})).train(50)
    assert model.history.stop_reason == "diverged"
    app = open_window(model)
    tab = app.turn_to("Landscape")
    tab.set_up({"view": view})
    for epoch in 0, None:
        app.player.seek(epoch)
        assert np.isfinite(finished(app).extent).all()
        tab.grab()


def test_contours_of_a_cone_are_circles():
    axis = np.linspace(-2, 2, 41)
    points = contour_segments(axis, axis, np.hypot(*np.meshgrid(axis, axis)), np.array([1.03]))
    assert np.hypot(*points.T) == pytest.approx(1.03, abs=0.003)
    length = np.hypot(*(points[::2] - points[1::2]).T).sum()
    assert length == pytest.approx(2 * np.pi * 1.03, rel=0.005)


@pytest.mark.parametrize("choices", [{"parameters": 3}, {"curves": "w1.1.1"}])
def test_parts_that_are_not_in_a_list_are_refused(open_window, choices):
    tab = open_window(line_model()).turn_to("Landscape")
    with pytest.raises(StudioError, match="should be a list"):
        tab.set_up(choices)


def test_the_first_pair_avoids_a_unit_that_nothing_listens_to(open_window):
    model = Model(
        starting_project("moons").edit({"network.hidden": [{"units": 3, "activation": "tanh"}]})
    )
    model.network.layers[0].weights[:, 0] = 50
    model.train(1)
    model.network.layers[0].weights[:, 0] = 0
    model.train(1)
    model.network.layers[1].weights[0] = 0
    chosen = open_window(model).turn_to("Landscape").choice.chosen
    assert {model.network.index_of(0, source, 0) for source in (0, 1)}.isdisjoint(chosen)


def test_the_arrow_shrinks_on_the_way_down_and_is_gone_at_the_bottom(open_window):
    app = open_window(line_model(200))
    arrow, lengths = app.turn_to("Landscape").map.plot.arrow, []
    for epoch in 0, 12, 200:
        app.player.seek(epoch)
        finished(app)
        start, tip = (app.tab.map.plot.pixel_at(*at) for at in np.transpose(arrow.getData())[:2])
        lengths.append(np.hypot(*(tip - start).toTuple()) * arrow.isVisible())
    assert lengths[0] > 1.5 * lengths[1] > lengths[2] == 0


def test_a_race_down_the_valley_can_be_changed_restarted_and_set_up_again(open_window):
    app = open_window()
    tab = app.turn_to("Landscape")
    app.click(tab.map.chips.buttons["race"])
    app.click(tab.race.valley)
    finished(app)
    app.click(tab.race.entrants["adam"].check)
    app.type(tab.race.entrants["sgd"].rate, 0.01)
    before = finished(app)
    assert [(lane.optimizer, lane.rate) for lane in before.race.lanes] == [
        ("sgd", 0.01),
        ("momentum", 0.02),
    ]
    app.click(tab.map.plot.viewport(), tab.map.plot.pixel_at(2, 1))
    view = finished(app)
    assert view.race.lanes[1].path[0] == pytest.approx([2, 1], abs=0.03)
    assert view.extent == before.extent
    app.click(tab.race.plot.viewport(), tab.race.plot.pixel_at(40, -1))
    drawn = np.transpose(tab.map.plot.lanes["sgd"].getData())
    assert drawn == pytest.approx(view.race.lanes[0].path[:41])
    assert app.model.trainer.epoch == 0
    shown = tab.on_show()
    tab.set_up({})
    tab.set_up(shown)
    assert tab.on_show() == shown


def test_the_path_passes_through_its_dots(open_window):
    model = Model("xor")
    model.train(1000)
    app = open_window(model)
    plot = app.turn_to("Landscape").map.plot
    finished(app)
    dots = plot.steps.data
    assert len(dots) == 100
    assert set(zip(dots["x"], dots["y"])) <= set(zip(*plot.path.getData()))
