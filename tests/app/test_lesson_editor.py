import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from mlpstudio import Model
from mlpstudio.lessons.lesson import Lesson


@pytest.mark.parametrize(
    ("tab", "view"),
    [
        ("Backprop", {"stage": "backward", "row": 7, "part": "w2.3.4"}),
        ("Backprop", {"stage": "update", "row": 2, "part": "b1.2"}),
        ("Backprop", {"view": "check"}),
        ("Train", {"paint": True, "tool": "spray", "log": True}),
        ("Data", {"chart": "dots"}),
        ("Evaluate", {"rows": "train", "answers": "linear"}),
        ("Layers", {"page": "time"}),
        ("Landscape", {"parameters": ["w1.2.1", "b3.1"], "curves": ["w2.1.2"], "zoom": 4}),
        ("Compare", {"mode": "vary", "vary": {"activation": "relu, tanh"}, "seeds": 3}),
        ("Compare", {"mode": "folds", "folds": 4, "consecutive": True}),
        ("Compare", {"mode": "pinned"}),
    ],
)
def test_a_step_notes_what_its_tab_shows(open_window, tab, view):
    app = open_window(Model("moons"))
    app.turn_to(tab).set_up(view)
    app.press("Ctrl+L")
    lesson = app.window.lessons.editor.draft.lesson()
    assert view.items() <= lesson.steps[0].view.items()

    student = open_window(Model("xor"))
    student.window.lessons.classroom.start(lesson)
    assert not student.window.lessons.classroom.panel.note.isVisible()
    assert student.tab.on_show() == lesson.steps[0].view


@pytest.mark.parametrize(
    ("data", "tab", "chips", "view"),
    [
        ("wine", "Train", ["Slice", "Accuracy"], {"answers": "surface", "score": True}),
        ("digits", "Train", ["Slice"], {"answers": "pictures"}),
        ("iris", "Data", ["Table", "By row"], {"chart": "line"}),
        ("digits", "Data", ["Table", "By row"], {"rows": "table"}),
        ("digits", "Predict", ["Values"], {"inside": "activations"}),
        ("moons", "Layers", ["Switch off"], {"page": "switch"}),
        ("moons", "Backprop", ["Loss", "Table"], {"stage": "loss", "view": "table"}),
    ],
)
def test_the_chips_of_format_1_are_still_chosen(open_window, data, tab, chips, view):
    step = {"title": "Look", "setup": {"data": data}, "tab": tab, "chips": chips}
    app = open_window(Model("xor"))
    app.window.lessons.classroom.start(
        Lesson.parsed({"version": 1, "title": "Old", "steps": [step]})
    )
    assert view.items() <= app.tab.on_show().items()
    assert not app.window.lessons.classroom.panel.note.isVisible()


def test_a_step_is_taken_again_and_previewed_without_a_needless_question(open_window):
    app = open_window(Model("moons"))
    app.press("Ctrl+L")
    editor = app.window.lessons.editor
    QTest.keyClicks(editor.form.title, "Mine")
    app.click(editor.form.tabBar(), editor.form.tabBar().tabRect(1).center())
    app.click(editor.form.lock_all)
    app.click("source.iris")
    app.turn_to("Data")
    app.click(editor.retake)
    [step] = editor.draft.lesson().steps
    assert (step.title, step.tab, step.setup.data, step.setup.unlocked) == (
        "Mine",
        "Data",
        "iris",
        (),
    )

    editor.activateWindow()
    app.qtbot.waitUntil(editor.isActiveWindow)
    QTest.keyClick(editor, Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    app.qtbot.waitUntil(lambda: editor.steps.count() == 2)
    app.train()
    with app.answering(QMessageBox.StandardButton.Cancel):
        app.click(editor.preview)
    assert app.window.lessons.open_lesson is None
    app.press("Ctrl+R")
    app.click(editor.preview)
    assert app.window.lessons.open_lesson.steps[0].title == "Mine"
