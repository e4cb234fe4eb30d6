import json
import math
import time
from typing import get_args

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

import mlpstudio
from mlpstudio import Model
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, decode, encode, read_lesson
from mlpstudio.lessons.marking import Marker
from mlpstudio.lessons.step import Tab
from mlpstudio_app.designer.restriction import Ring
from mlpstudio_app.lessons.marks import MarksDialog
from mlpstudio_app.lessons.session import Session
from mlpstudio_app.lessons.step_form import UNLOCKED
from mlpstudio_app.window.tabs import TABS
from support import fruit_file

LESSONS = bundled_lessons()
Answer = QMessageBox.StandardButton
RATE = "training.learning_rate"


def in_lesson(open_window, name, step=1):
    app = open_window(Model("xor"))
    app.room = app.window.lessons.classroom
    app.panel = app.room.panel
    assert app.room.start(LESSONS[name], step - 1)
    QApplication.processEvents()
    return app


def save(app, path):
    with app.answering(lambda asking_for_a_name: asking_for_a_name.reject(), path):
        app.press("Ctrl+S")
    return path


def test_a_lesson_can_name_every_tab():
    assert set(get_args(Tab)) == set(TABS)


def answer_rightly(app, question):
    view = app.panel.question
    if question.choices:
        app.click(view.choices[question.answer - 1])
    if question.waits_for_the_run and not app.player.frame.stop:
        assert "Space" in view.outcome.words
        app.train()
    if question.number:
        app.type(
            view.number, f"{question.number.expected(app.model, app.player.frame.network):.4g}"
        )
    if question.written:
        QTest.keyClicks(view.essay, "Because.")
    else:
        assert view.outcome.words.startswith("**Right.**")


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_played_through_earns_full_marks(open_window, tmp_path, name):
    app, lesson = in_lesson(open_window, name), LESSONS[name]
    for index, step in enumerate(lesson.steps):
        assert app.panel.title.text() == step.title and not app.panel.note.isVisible()
        assert app.tab is app.window.tabs.turn_to(step.tab)
        if step.question:
            answer_rightly(app, step.question)
        if step.goal:
            assert "Goal met" not in app.panel.goal.words
            app.document.edit("Solve", step.solution.settings)
            for place, weight in enumerate(step.solution.weights or ()):
                app.document.set_parameter(place, weight)
            app.train()
            assert "Goal met" in app.panel.goal.words, index
        app.click(app.panel.next)
    app.click(app.panel.leave_at_end)
    assert not app.panel.isVisible()
    marker = Marker(lesson)
    marked = marker.mark(save(app, tmp_path / "work.mlp"))
    assert (marked.met, marked.right) == (len(lesson.goals), marker.scored)


def test_starting_a_lesson_asks_before_unsaved_work_goes(open_window):
    app = open_window(Model("xor"))
    app.train()
    work = app.model
    app.window.menus["Lessons"].aboutToShow.emit()
    with app.answering(Answer.Cancel):
        app.menu("2. One neuron")
    assert app.model is work and app.window.lessons.open_lesson is None
    with app.answering(Answer.Discard):
        app.menu("2. One neuron")
    app.menu("3. XOR and hidden layers")  # nothing was done in the first, so nothing is asked
    assert app.window.lessons.open_lesson.title == "XOR and hidden layers"


def test_page_keys_move_wherever_the_focus_is_and_work_waits(open_window):
    app = in_lesson(open_window, "optimizers", 2)
    app.type("training.batch_size", 8)
    app.train()
    assert app.find("training.batch_size").hasFocus()
    app.press("PgDown")
    assert app.panel.place.text() == "3 of 6" and app.model.trainer.epoch == 0
    app.tab.race.steps.setFocus()
    app.press("PgUp")
    assert (app.model.trainer.epoch, app.model.project.training.batch_size) == (30, 8)
    app.click(app.panel.hint)
    assert "Try 8" in app.panel.hint_text.words
    app.click(app.panel.reset)
    assert app.model.trainer.epoch == 0 and "Goal met" in app.panel.goal.words
    app.press("Ctrl+Z")
    assert app.model.trainer.epoch == 30


def test_locks_hold_against_menus_and_end_with_the_lesson(open_window):
    app = in_lesson(open_window, "descent", 5)
    project, weights = app.model.project, app.model.network.parameters.tolist()
    assert app.find(RATE).findChild(Ring).isVisible()
    assert not app.find("training.optimizer").isVisible()
    for way_round in (
        lambda: app.menu("New starting weights"),
        lambda: app.menu("A spiral with five arms"),
        lambda: app.menu("Redo Open example"),
        lambda: app.document.set_parameter(0, 0.8),
    ):
        app.panel.note.hide()
        way_round()
        app.qtbot.waitUntil(app.panel.note.isVisible)
        assert app.model.project == project and app.model.network.parameters.tolist() == weights
    app.click(app.panel.leave)
    for name in "training.optimizer", "source.iris", "data.noise":
        assert app.find(name).isVisible() and app.find(name).isEnabled()
    assert (
        not app.find("training.l2").isVisible() and not app.find(RATE).findChild(Ring).isVisible()
    )
    app.menu("New starting weights")
    assert app.model.project.network.seed == 1


def test_each_try_starts_from_the_steps_own_weights(open_window):
    app = in_lesson(open_window, "descent", 5)
    app.train()
    app.type(RATE, 0.5)
    app.qtbot.waitUntil(lambda: app.model.trainer.epoch == 0)
    assert app.player.frame.network.parameters.tolist() == [-1.5, 2, 0]


def test_a_step_by_hand_cannot_be_trained(open_window):
    app = in_lesson(open_window, "neuron", 2)
    app.document.set_parameter(1, 0.5)
    for keys in "Space", "Shift+Space", "Ctrl+Right":
        app.press(keys)
        assert not app.player.busy
    assert app.window.transport.status.text() == "Training is locked in this step."
    app.player.set_speed(math.inf)
    app.player.play()  # as a button in some tab would
    app.qtbot.waitUntil(app.panel.note.isVisible)
    assert (
        app.model.network.parameters.tolist() == [1, 0.5, 0]
        and not app.room.session.progress.attempts
    )
    app.menu("Leave the lesson")
    app.train()
    assert app.model.trainer.epoch == 100


def test_a_lesson_offers_no_fix_and_keeps_a_locked_rate(open_window):
    app = in_lesson(open_window, "activations", 2)
    setup = {"data": "circles", "settings": {RATE: 0.07}, "unlocked": ["training.optimizer"]}
    app.room.start(Lesson.parsed({"title": "Go", "steps": [{"title": "Go", "setup": setup}]}))
    app.choose("training.optimizer", "Momentum")
    training = app.model.project.training
    assert (training.optimizer, training.learning_rate) == ("momentum", 0.07)

    app.room.start(LESSONS["activations"], 1, kept=True)
    line = app.window.transport.diagnosis
    app.train()
    app.qtbot.waitUntil(line.title.isVisible)
    assert not line.fix.isVisible()
    app.click(app.panel.leave)
    assert line.fix.isVisible()


def test_marking_finds_the_lesson_that_the_files_were_made_in(open_window, tmp_path):
    app = in_lesson(open_window, "iris-and-digits", 2)
    app.train()
    path = save(app, tmp_path / "work.mlp")
    assert app.window.findChild(QLabel, "confirmation").text() == "Saved work.mlp"
    app.click(app.panel.leave)
    app.menu("Mark handed-in work…")
    dialog = app.window.findChild(MarksDialog)
    dialog.add([path])
    assert dialog.lesson.currentText() == "From IRIS to digits"
    assert dialog.sheet.text_at(0, 2) == "1 of 2"
    app.choose(dialog.lesson, "Overfitting")
    dialog.add([path])
    assert dialog.sheet.text_at(0, 2) == "not marked"
    assert "From IRIS to digits" in dialog.sheet.text_at(0, 3)


def test_a_lesson_that_opens_slowly_begins_once(open_window, tmp_path, monkeypatch):
    app = in_lesson(open_window, "neuron", 2)
    with app.answering(path := tmp_path / "by hand.mlp"):
        app.press("Ctrl+S")
    app.menu("Leave the lesson")
    monkeypatch.setattr(
        "mlpstudio_app.lessons.classroom.decode", lambda *given: time.sleep(0.1) or decode(*given)
    )
    app.window.files.open(path)
    app.room.follow_the_file()  # as marking does, ahead of the window's own look at the file
    app.qtbot.wait(200)
    app.menu("Leave the lesson")
    app.train()
    assert app.model.trainer.epoch > 0 and not app.document.findChildren(Session)


def test_a_saved_file_carries_on_and_another_file_leaves_the_lesson(open_window, tmp_path):
    app = in_lesson(open_window, "iris-and-digits", 2)
    app.train()
    path = save(app, tmp_path / "iris.mlp")
    for _ in range(3):
        app.press("PgDown")
    assert app.document.path is None  # so Save cannot put the digits in the place of the flowers
    app.window.files.open(path)  # turning pages changed nothing, so nothing is asked
    app.qtbot.waitUntil(lambda: app.panel.place.text() == "2 of 6")
    assert "Goal met" in app.panel.goal.words and not app.document.modified
    mlpstudio.save(Model("xor"), tmp_path / "other.mlp")
    app.window.files.open(tmp_path / "other.mlp")
    app.qtbot.waitUntil(lambda: not app.panel.isVisible())
    assert app.find("source.iris").isVisible() and app.model.project.data.source == "xor"


@pytest.mark.parametrize(
    "view",
    [
        {"tab": "Landscape", "view": {"parameters": 5}},
        {"tab": "Backprop", "view": {"part": "h9.9"}},
        {"tab": "Compare", "view": {"seeds": []}},
        {"tab": "Data", "view": {"a": 1}},
        {"view": {"answers": "nothing"}},
    ],
)
def test_a_wrong_view_is_a_message_and_text_stays_text(open_window, tmp_path, view):
    values = json.loads(encode(LESSONS["xor"]))
    values["steps"][0] |= view | {"text": "<=50K <img src='x'> **bold**"}
    (tmp_path / "my.lesson").write_text(json.dumps(values))
    app = open_window(Model("xor"))
    app.window.files.open(tmp_path / "my.lesson")
    panel = app.window.lessons.classroom.panel
    assert panel.note.isVisible() and panel.note.text().startswith("Step 1, view:")
    assert "&lt;=50K &lt;img" in panel.text.text() and "<b>bold</b>" in panel.text.text()


def test_a_teacher_writes_a_lesson_and_marks_what_comes_back(open_window, tmp_path):
    app = open_window(Model(fruit_file(tmp_path)))
    app.press("Ctrl+L")
    editor = app.window.lessons.editor
    form = editor.form
    assert "carries your data" in editor.note.text() and editor.note.isVisible()
    QTest.keyClicks(form.title, "Learn the fruit")
    form.setCurrentIndex(1)
    app.click(form.lock_all)
    form.items[RATE].setCheckState(UNLOCKED, Qt.CheckState.Checked)
    form.setCurrentIndex(3)
    app.type(form.limits["max_epochs"], 400)
    app.click(editor.save)
    assert "Step 1, goal.min_score" in app.message()
    app.type(form.limits["min_score"], 90)
    app.turn_to("Data")
    app.click(editor.add)
    app.click(editor.up)
    with app.answering(Answer.Cancel):
        assert not app.window.close()
    with app.answering(tmp_path / "fruit.lesson"):
        app.click(editor.save)
    lesson = read_lesson(tmp_path / "fruit.lesson")
    assert [(each.title, each.tab) for each in lesson.steps] == [
        ("Step 2", "Data"),
        ("Learn the fruit", "Train"),
    ]

    assert lesson.goals[1].min_score == 0.9

    app.click(editor.preview)
    assert not app.window.lessons.classroom.panel.note.text().startswith("Step")
    app.press("PgDown")
    assert app.find(RATE).isVisible() and not app.find("training.optimizer").isVisible()
    app.train()
    (tmp_path / "class").mkdir()
    save(app, tmp_path / "class" / "work.mlp")
    (tmp_path / "class" / "broken.mlp").write_text("oops")
    app.menu("Mark handed-in work…")
    dialog = app.window.findChild(MarksDialog)
    dialog.add([tmp_path / "class"])
    assert [dialog.sheet.text_at(row, 2) for row in (0, 1)] == ["unreadable", "1 of 1"]
    with app.answering(tmp_path / "marks.csv"):
        dialog.save.click()
    assert "work.mlp,1,1,met" in (tmp_path / "marks.csv").read_text(encoding="utf-8-sig")
