from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QSlider

from mlpstudio import Model
from mlpstudio.data.source import SOURCES
from mlpstudio.project import SETTINGS


def warnings(app):
    labels = app.window.designer.findChildren(QLabel)
    return [
        each.text() for each in labels if each.property("look") == "warning" and each.isVisible()
    ]


def test_cards_duplicate_remove_and_drag_with_undo_and_redo(open_window):
    app = open_window(Model("moons"))
    cards = app.window.designer.network.stack.cards
    app.click(cards[0].duplicate)
    assert app.model.network.shape == (2, 6, 6, 4, 1)
    grip = cards[2].grip
    app.drag(grip, QPoint(6, 8), QPoint(6, -20), QPoint(6, 8 - 2 * cards[2].height()))
    assert app.model.network.shape == (2, 4, 6, 6, 1)
    for _ in range(3):
        app.click(cards[0].remove)
    assert app.model.network.shape == (2, 1)
    for _ in range(5):
        app.press("Ctrl+Z")
    assert app.document.project == Model("moons").project
    app.press("Ctrl+Y")
    assert [card.units.value() for card in cards] == [6, 6, 4]


def test_undo_brings_the_trained_weights_back(open_window):
    app = open_window(Model("xor"))
    app.train()
    trained = app.model.network.parameters.copy()
    app.type(app.window.designer.network.stack.cards[0].units, 3)
    assert app.model.history.epochs == 0
    app.press("Ctrl+Z")
    assert_array_equal(app.player.frame.network.parameters, trained)
    assert app.model.history.epochs == 300


def test_a_drag_of_a_slider_is_one_undo_step(open_window):
    app = open_window(Model("moons"))
    slider = app.find("data.noise")
    handle = QPoint(7 + (slider.width() - 14) * slider.value() // slider.maximum(), 10)
    app.drag(slider, handle, handle + QPoint(20, 0), handle + QPoint(50, 0))
    assert app.document.project.data.noise > 0.9
    assert app.document.undo_stack.count() == 1


def test_the_rate_changes_during_a_run_and_the_plot_marks_it(open_window, qtbot):
    app = open_window(Model("moons"))
    model = app.model
    app.press("Space")
    qtbot.waitUntil(lambda: app.player.frame.epoch > 1)
    app.type("training.learning_rate", "0,05")
    qtbot.waitUntil(lambda: bool(app.player.frame.marks))
    assert app.model is model
    assert app.player.playing
    [mark] = app.player.frame.marks
    assert mark.text == "learning rate 0.05"
    assert app.tab.loss.plot.mark_lines.xData[0] == mark.epoch


def test_a_network_that_is_too_large_is_refused_beside_its_card(open_window):
    app = open_window(Model("moons"))
    cards = app.window.designer.network.stack.cards
    app.type(cards[0].units, 5000)
    app.type(cards[1].units, 5000)
    assert cards[1].units.value() == 4
    assert "limit is 20,000,000" in warnings(app)[0]


def test_a_hopeless_choice_is_explained(open_window):
    app = open_window(Model("sine"))
    app.choose("network.output_activation", "Sigmoid")
    assert warnings(app) == ["Sigmoid cannot reach all of this target's values. Linear can."]


def test_every_data_set_draws_and_fits_unscrolled(open_window):
    app = open_window()
    for key in SOURCES:
        app.click(f"source.{key}")
        assert app.document.project == Model(key).project
        assert app.window.designer.verticalScrollBar().maximum() == 0
        assert not app.window.grab().isNull()


def test_every_setting_has_a_name_and_a_tooltip(open_window):
    designer = open_window().window.designer
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QSlider
    controls = [each for kind in kinds for each in designer.findChildren(kind)]
    assert len(controls) > 50
    assert all(each.toolTip() and each.accessibleName() for each in controls)


def test_each_optimizer_brings_a_rate_that_suits_it(open_window):
    app = open_window(Model("spiral"))
    app.choose("training.optimizer", "SGD")
    assert app.document.project.training.learning_rate == 0.1
    assert warnings(app) == ["Changed from 0.01 to suit SGD."]
    app.type("training.learning_rate", 0.3)
    for title, rate in ("AdamW", 0.01), ("Adam", 0.01), ("SGD", 0.3):
        app.choose("training.optimizer", title)
        assert app.find("training.learning_rate").value() == rate
    app.press("Ctrl+Z")
    assert app.document.project == Model("spiral").project


def test_outputs_are_counted_and_many_layers_numbered(open_window):
    app = open_window(Model("digits"))
    network = app.window.designer.network
    assert network.captions["network.output_activation"].text() == "10 outputs"
    assert not network.stack.cards[0].number.isVisible()
    while len(network.stack.cards) < 4:
        app.click(network.stack.add)
    numbers = [card.number.text() for card in network.stack.cards if card.number.isVisible()]
    assert numbers == ["1", "2", "3", "4"]


def test_a_folded_setting_shows_while_it_is_in_force(open_window):
    app = open_window(Model("moons", l2=0.01, schedule="step"))
    shown = "training.l2", "training.schedule", "training.schedule_epochs"
    assert all(app.find(path).isVisible() for path in shown)
    assert not any(app.find(path).isVisible() for path in ("training.l1", "data.rows"))
    app.type("training.l2", 0)
    assert app.document.project.training.l2 == 0
    app.type("training.learning_rate", 0.02)
    assert not app.find("training.l2").isVisible()


def test_every_setting_has_a_place_and_its_declared_words(open_window):
    app = open_window()
    for path, setting in SETTINGS.items():
        if not setting.repeated and path != "data.source":
            assert app.find(path).accessibleName() == setting.title
