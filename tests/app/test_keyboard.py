"""The main job with no mouse, and what a screen reader is told on the way."""

from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mlpstudio import Model, load
from mlpstudio.analysis.metrics import evaluate
from mlpstudio_app.plots.confusion import ConfusionMatrix
from support import written


def press(*keys):
    for each in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(each))
        QApplication.processEvents()


def type_in(text):
    press("Ctrl+A")
    QTest.keyClicks(QApplication.focusWidget(), str(text))
    press("Return")


def spoken():
    """The name and description of whatever has the focus."""
    widget = QApplication.focusWidget()
    heard = QAccessible.queryAccessibleInterface(widget)
    name = widget.accessibleName() or heard.text(QAccessible.Text.Name)
    return name, heard.text(QAccessible.Text.Description)


def tab_to(name, key="Tab"):
    for _ in range(120):
        press(key)
        if spoken()[0].startswith(name):
            return spoken()
    raise AssertionError(f"Tab never reaches {name}")


def round_trip():
    stops = {}
    while press("Tab") or QApplication.focusWidget() not in stops:
        stops[QApplication.focusWidget()] = spoken()
    return list(stops.values())


def test_the_main_job_needs_no_mouse(open_window, qtbot, tmp_path):
    rows = [[n % 20, "tall" if n % 20 > 9 else "short", n * 7 % 13] for n in range(120)]
    table = written(tmp_path / "trees.csv", ["years", "size", "rain"], rows)
    driver = open_window(Model("xor"))

    def choose_the_target(dialog):
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        tab_to("Target", "Shift+Tab")
        press("Home", "Down")
        tab_to("Cancel")
        press("Tab", "Return")

    with driver.answering(table, choose_the_target):
        driver.press("Ctrl+O")
    assert driver.model.dataset.schema.targets == ("size",)

    driver.press("Ctrl+1")
    tab_to("Add hidden layer")
    press("Return")
    tab_to("Units", "Shift+Tab")
    type_in(7)
    tab_to("Epochs")
    type_in(30)
    assert driver.model.network.shape[-2] == 7
    press(*["Ctrl+Up"] * 8, "Space")
    driver.wait_until_still()
    assert driver.model.history.epochs > 0
    assert tab_to("Validation accuracy")[0].endswith("%")

    press("Ctrl+3")
    qtbot.waitUntil(lambda: len(driver.tab.findChild(ConfusionMatrix).names) == 2)
    counts = evaluate(driver.model, driver.model.split.validation).confusion
    words = tab_to("Confusion matrix")[1]
    assert words.startswith(f"{counts.trace()} of {counts.sum()} rows right.")
    assert f"{counts[1, 1]} rows, {counts[1, 1] / counts[1].sum():.0%} of their class" in words
    press("Down", "Down", "Right")
    assert QApplication.focusWidget().selected == (1, 1)

    press("Ctrl+8")
    tab_to("years")
    press("Tab")
    type_in(19)
    tab_to("tall")
    assert tab_to("Probabilities")[1].count("%") == 2

    with driver.answering(tmp_path / "trees.mlp"):
        press("Ctrl+S")
    assert load(tmp_path / "trees.mlp").network.shape == driver.model.network.shape


def test_tab_follows_the_reading_order_and_every_stop_can_be_spoken(open_window):
    driver = open_window(Model("iris", hidden=()))
    driver.document.edit("Edit", {"network.hidden": [{"units": 3, "activation": "tanh"}] * 2})
    stops = round_trip()
    wanted = ["Units", "Units", "Depth", "Epochs", "Train", "Horizontal axis", "Play or pause"]
    assert [name for name, _ in stops if name in wanted] == wanted
    for title in "Data", "Backprop", "Compare":
        driver.turn_to(title)
        stops += round_trip()
    assert all(name and "<p" not in about for name, about in stops)


def test_tab_leads_into_the_page_that_a_shortcut_chose(open_window):
    app = open_window(Model("iris"))
    app.press("Ctrl+3")
    press("Tab", "Tab")
    assert app.tab.isAncestorOf(QApplication.focusWidget())
