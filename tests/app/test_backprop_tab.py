import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPointF

from mlpstudio import Dataset, Layer, Model, Network, starting_project
from mlpstudio.analysis.backprop.formula import Formula, Quantity, long_sum, term
from mlpstudio.analysis.parts import Part
from mlpstudio.analysis.row_formulas import neuron_formulas
from mlpstudio.analysis.trace import trace_row
from mlpstudio.errors import StudioError
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.abbreviations import abbreviated
from mlpstudio_app.widgets.typesetting.figures import figure
from mlpstudio_app.workspaces.backprop.typeset import folded, typeset


def model_of(data, *units, activation="relu", dropout=0.0, **changes):
    hidden = [{"units": count, "activation": activation, "dropout": dropout} for count in units]
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return Model(starting_project(data).edit({"network.hidden": hidden, **changes}))


def worked_model():
    """2-2-1. For x = (1, 1): z = (0.5, −0.25), a = (0.5, 0), and the output's sum is 0."""
    model = model_of(
        "xor",
        2,
        data__scale=False,
        network__output_activation="sigmoid",
        training__loss="binary_cross_entropy",
    )
    model.network.parameters[:] = [0.5, -0.5, 0.25, 0.125, -0.25, 0.125, 2, 3, -1]
    return model


def results(tab):
    return {each.key: each.result.value for each in tab.board.formulas}


def words(box):
    return box.text + "".join(words(inner) for _, _, inner in box.inside)


def on_edge(diagram, edge):
    x, y = diagram.places.along([edge], np.array([0.85]))
    return QPointF(x[0, 0], y[0, 0]).toPoint()


def test_a_hand_worked_row_is_followed_stage_by_stage(open_window):
    app = open_window(worked_model())
    tab = app.turn_to("Backprop")
    dots = tab.rows.plot
    app.click(dots.viewport(), dots.pixel_at(1, 1))
    assert app.model.dataset.x[tab.row].tolist() == [1, 1]
    app.click(tab.diagram, on_edge(tab.diagram, Part("weight", 0, 0, 1)))
    assert results(tab) == {"sum": 0.5, "activation": 0.5}
    assert [words(box) for box in typeset(tab.board.formulas[0]).sides[1]] == [
        "0.5·1",
        "+0.25·1",
        "+(−0.25)",
    ]
    expected = [
        {"sum": 0, "activation": 0.5},
        {"loss": math.log(2)},
        {"delta": 0.5, "gradient": 0.25},
        {"output_gradient": 1, "slope": 1, "delta": 1, "gradient": 1},
    ]
    for values in expected:
        app.click(tab.stepper.next)
        assert results(tab) == pytest.approx(values, abs=1e-6)
    assert tab.diagram.readings(0)[-1].values.tolist() == [1, 0]
    app.press("Alt+B")
    assert tab.stepper.stage[:2] == ("backward", 1)


def test_values_appear_only_once_the_signal_has_arrived(open_window, qtbot):
    app = open_window(worked_model())
    tab = app.turn_to("Backprop")
    assert tab.diagram.readings(1) == []
    tab.stepper.next.click()
    assert tab.diagram.readings(1)[-1].opacity == 0
    start = tab.diagram.grab().toImage()
    tab.diagram.travel.setCurrentTime(300)
    assert tab.diagram.grab().toImage() != start
    qtbot.waitUntil(lambda: tab.diagram.readings(1)[-1].opacity == 1)


def test_rows_come_from_the_table_and_parts_from_the_lists_and_the_formulas(open_window):
    app = open_window(model_of("iris", 3))
    tab = app.turn_to("Backprop")
    app.click(tab.rows.chips.buttons["table"])
    sheet = tab.rows.sheet
    app.click(sheet.viewport(), sheet.visualRect(sheet.model().index(4, 0)).center())
    assert tab.row == np.sort(app.model.split.train)[4]
    assert tab.trace.layers[0].inputs == pytest.approx(
        app.model.prepared(np.array([tab.row]))[0][0]
    )
    app.choose(tab.picker.neuron, "h1.2")
    app.choose(tab.picker.parameter, "bias")
    assert tab.diagram.selected == [Part("bias", 0, 1)]
    place = next(area for each, area in tab.board.places if each.symbol == "w(1)[3,2]")
    app.hover(tab.board, place.center().toPoint())
    assert tab.diagram.pointed == Part("weight", 0, 1, 2)
    app.click(tab.board, place.center().toPoint())
    assert tab.diagram.selected == [Part("weight", 0, 1, 2)]


@pytest.mark.parametrize("optimizer", list(OPTIMIZERS))
def test_the_button_makes_exactly_the_step_on_show(open_window, optimizer):
    changes = {"training__optimizer": optimizer, "training__l2": 0.01, "training__batch_size": 16}
    model = model_of("iris", 5, activation="tanh", dropout=0.2, **changes)
    model.train(2)
    app = open_window(model)
    tab = app.turn_to("Backprop")
    tab.set_up({"stage": "update", "part": "w1.2.3"})
    for _ in range(2):
        foreseen, shown = tab.diagram.step.new.copy(), results(tab)["update"]
        app.click(tab.batch.make)
        app.wait_until_still()
        assert np.array_equal(app.model.network.parameters, foreseen)
        assert app.model.network.layers[0].weights[1, 2] == shown
    assert tab.batch.made.text().startswith("The last step took it")


def test_a_rewound_run_shows_and_makes_the_step_of_that_epoch(open_window):
    model = model_of("xor", 3, activation="tanh", training__batch_size=None)
    model.train(10)
    fifth = model.trainer.timeline.parameters_at(5)
    app = open_window(model)
    tab = app.turn_to("Backprop")
    app.click(tab.stepper.chips.buttons["update"])
    app.player.seek(4)
    assert np.array_equal(tab.diagram.step.new, fifth)
    app.click(tab.batch.make)
    app.wait_until_still()
    assert np.array_equal(app.player.frame.network.parameters, fifth)


def test_a_bar_of_the_batch_opens_into_its_own_chain_rule(open_window):
    app = open_window(model_of("iris", 6, activation="tanh", dropout=0.3, training__batch_size=8))
    tab = app.turn_to("Backprop")
    app.click(tab.stepper.chips.buttons["batch"])
    plot = tab.batch.plot
    assert results(tab)["mean"] == pytest.approx(plot.gradients.mean(), abs=1e-7)
    tallest = np.abs(plot.gradients).argmax()
    app.click(plot.viewport(), plot.pixel_at(tallest + 1, 0))
    assert tab.row == plot.rows[tallest]
    assert results(tab)["gradient"] == pytest.approx(plot.gradients[tallest], rel=1e-5)


def test_the_gradient_check_explains_a_kink(open_window, qtbot):
    model = worked_model()
    model.network.layers[0].biases[:] = 0  # so the row (0, 0) lies on the corner
    app = open_window(model)
    tab = app.turn_to("Backprop")
    app.click(tab.stepper.chips.buttons["check"])
    qtbot.waitUntil(lambda: bool(tab.check.checks))
    assert tab.check.verdict.text() == "Backpropagation is right"
    assert tab.check.arrays.text_at(1, 3) == "agrees, 2 kinks"
    assert "kink of ReLU" in tab.check.note.text()


def test_the_gradient_check_catches_a_wrong_derivative(open_window, qtbot, monkeypatch):
    monkeypatch.setattr(ACTIVATIONS["tanh"], "derivative", lambda self, z, a, out: out.fill(1))
    tab = open_window(model_of("xor", 3, activation="tanh")).turn_to("Backprop")
    tab.set_up({"view": "check"})
    qtbot.waitUntil(lambda: bool(tab.check.checks))
    assert tab.check.verdict.text() == "2 of 4 arrays differ"


def test_a_lesson_sets_the_tab_up_or_is_told_why_not(open_window):
    tab = open_window(worked_model()).turn_to("Backprop")
    tab.set_up({"stage": "backward", "row": 3, "part": "b1.2", "view": "table"})
    assert (tab.stepper.stage[:2], tab.row) == (("backward", 0), 2)
    assert tab.diagram.selected == [Part("bias", 0, 1)]
    for wrong in {"row": 5}, {"part": "w1.3.1"}, {"stage": "sideways"}, {"layer": 3}:
        with pytest.raises(StudioError):
            tab.set_up(wrong)


def overflowed():
    model = model_of("iris", 4)
    model.network.parameters[:] = 1e30
    return model


def two_targets():
    x = np.random.default_rng(0).normal(size=(40, 3))
    return Model(Dataset.from_arrays(x, x[:, :2] * 3.5, classify=False))


AWKWARD = {
    "no hidden layer": lambda: model_of("xor"),
    "one input": lambda: Model("sine"),
    "digits": lambda: model_of("digits", 128, 64),
    "two targets": two_targets,
    "overflowed": overflowed,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_stage_fits_on_awkward_networks(open_window, name):
    app = open_window(AWKWARD[name]())
    tab = app.turn_to("Backprop")
    for _ in tab.stepper.stages:
        app.click(tab.stepper.next)
        tab.diagram.travel.setCurrentTime(300)
        tab.grab()
        assert tab.board.places
        assert all(
            tab.board.rect().contains(area.center().toPoint()) for _, area in tab.board.places
        )
    assert (app.window.width(), app.window.height()) == (1280, 720)


def test_a_deep_network_is_sketched_only_while_it_trains(open_window):
    app = open_window(model_of("xor", *[3] * 7, stopping__epochs=100_000))
    diagram = app.turn_to("Backprop").diagram
    app.press("Space")
    app.qtbot.waitUntil(lambda: not diagram.shows_biases)
    diagram.grab()
    app.press("Space")
    app.qtbot.waitUntil(lambda: diagram.shows_biases)


def test_every_activation_and_loss_is_set_with_all_its_numbers(qapp):
    pairs = [(each, "squared_error") for each in ACTIVATIONS]
    pairs += [((*loss.needs, "sigmoid")[0], key) for key, loss in LOSSES.items()]
    for activation, loss in pairs:
        trace = trace_row(Network(2, [Layer(2, activation)]), [1, -2], [0, 1], loss=loss)
        for formula in neuron_formulas(trace, 0, 1):
            sides = ["".join(map(words, side)) for side in typeset(formula).sides]
            assert sides[-1] == figure(formula.result.value), formula
            assert not set("{}/^") & set("".join(sides).replace("·∂L/∂", "")), formula


def test_a_slash_becomes_a_fraction_and_a_folded_sum_keeps_its_total(qapp):
    a, y = Quantity("a", -0.5), Quantity("y", 2)
    half = Formula("loss", "", Quantity("L", 3.125), rule="({0} − {1})² / 2", arguments=(a, y))
    [[piece]] = typeset(half).sides[1:2]
    top, bar, bottom = (box for _, _, box in piece.inside[0][2].inside)
    assert (words(top), words(bottom), bar.width > top.width) == ("(−0.5−2)2", "2", True)
    values = np.arange(1.0, 13)
    total = long_sum(
        "total", "", y, values, lambda at: term(Quantity("L", at + 1.0, None, (at + 1,)))
    )
    short = folded(total, None)
    assert ([each.value for each in short.terms], short.left_out, short.rest) == (
        [10, 11, 12],
        9,
        45,
    )


def test_a_squared_power_of_ten_is_bracketed(qapp):
    small = Quantity("g", 9.23e-5)
    formula = Formula("square", "", Quantity("s", 8.52e-9), rule="{0}²", arguments=(small,))
    assert ["".join(map(words, side)) for side in typeset(formula).sides[:2]] == [
        "g2",
        "(9.23×10−5)2",
    ]


def test_a_sure_answer_keeps_the_digits_that_its_loss_comes_from(qapp):
    network = Network(1, [Layer(2, "softmax")], dtype="float64")
    network.parameters[:] = [math.log(999_999), 0, 0, 0]
    trace = trace_row(network, [1], [1, 0], loss="categorical_cross_entropy")
    [loss] = (each for each in neuron_formulas(trace, 0, 0) if each.key == "loss")
    assert "".join(map(words, typeset(loss).sides[1])) == "−1·ln(0.999999)"


def test_the_parts_of_the_change_fit_their_card(open_window):
    app = open_window(model_of("spiral", 4))
    tab = app.turn_to("Backprop")
    tab.set_up({"stage": "update"})
    app.qtbot.waitUntil(tab.batch.ledger.isVisible)
    app.qtbot.waitUntil(lambda: tab.batch.ledger.horizontalScrollBar().maximum() == 0)


def test_a_normalised_layer_is_shown_in_sections_as_one_neuron_and_as_matrices(open_window):
    app = open_window(Model("iris", hidden=(4,), norm="batch", residual=True, batch_size=8))
    tab = app.turn_to("Backprop")
    app.choose(tab.picker.parameter, "gain")
    keys = []
    for _ in tab.stepper.stages:
        keys += results(tab)
        app.click(tab.form.buttons["matrices"])
        assert tab.board.places
        app.click(tab.form.buttons["neuron"])
        app.click(tab.stepper.next)
    assert keys[:7] == ["sum", "mean_sum", "variance", "normalised", "scaled", "activation", "skip"]
    assert {"via_mean", "via_variance"} < set(keys)
    tab.set_up({"stage": "update", "part": "g1.2"})
    shown = results(tab)["update"]
    app.click(tab.batch.make)
    app.wait_until_still()
    assert app.model.network.layers[0].parameters["gains"][1] == shown != 1


def test_a_large_matrix_shows_the_chosen_weight_and_a_click_chooses_another(open_window):
    app = open_window(model_of("digits", 30))
    tab = app.turn_to("Backprop")
    tab.set_up({"part": "w1.40.20", "working": "matrices"})
    places = {each.symbol: (each, area) for each, area in tab.board.places}
    assert places["w(1)[40,20]"][0].value == app.model.network.layers[0].weights[39, 19]
    assert {"x[40]", "b(1)[20]", "a(1)[20]"} < set(places)
    app.click(tab.board, places["w(1)[1,20]"][1].center().toPoint())
    assert tab.diagram.selected == [Part("weight", 0, 19, 0)]


def test_the_chosen_digits_are_shown_and_remembered(open_window):
    app = open_window(worked_model())
    tab = app.turn_to("Backprop")
    tab.set_up({"stage": "loss", "row": 4})
    try:
        app.choose(tab.digits, "6 digits")
        assert words(typeset(tab.board.formulas[0]).sides[-1][0]) == "0.693147"
        theme.digits = 3
        assert open_window(worked_model()).turn_to("Backprop").digits.value == 6
    finally:
        theme.digits = 3


def test_long_names_stay_apart_in_the_lists(open_window):
    names = [
        f"How satisfied were you with the {what} during your stay" for what in ("room", "food")
    ]
    data = Dataset.from_arrays(np.eye(8)[:, :2], np.arange(8.0), classify=False)
    inputs = [each.edit({"name": name}) for each, name in zip(data.schema.inputs, names)]
    data = Dataset(data.schema.edit({"inputs": inputs}), data.x, data.y)
    picker = open_window(Model(data, hidden=(2,))).turn_to("Backprop").picker.parameter
    assert ["room" in picker.itemText(1), "food" in picker.itemText(2)] == [True, True]


@given(st.lists(st.text("ab ", max_size=40), unique=True, max_size=12))
@settings(max_examples=60, derandomize=True, deadline=None)
def test_abbreviations_are_short_and_all_differ(names):
    short = abbreviated(["a" * 12 + name + "b" * 8 for name in names], 18)
    assert len(set(short)) == len(names)
    assert all(len(name) <= 18 for name in short)
