"""Work that no file holds yet is kept, or let go only after asking."""

from functools import partial

import numpy as np
import pytest

from mlpstudio import Model
from mlpstudio.files.contents import SideRun
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.table import LessonTable
from mlpstudio.painting import repaint
from mlpstudio_app.widgets.messages import Answer

QUESTION = {"text": "Will it learn?", "choices": ["Yes", "No"], "answer": 1}
STEPS = [
    {"title": data, "setup": {"data": data}, "question": QUESTION} for data in ("xor", "moons")
]
TWO_STEPS = Lesson.parsed({"title": "Two", "steps": STEPS})


def paint(app):
    kept = np.arange(len(app.model.dataset))
    app.document.replace("Paint", lambda: repaint(app.model, kept, np.ones((1, 2)), 0))


def test_points_painted_on_an_untrained_table_are_not_dropped_unasked(open_window, tmp_path):
    rows, path = np.random.default_rng(0).normal(size=(40, 2)), tmp_path / "points.csv"
    path.write_text("a,b,c\n" + "".join(f"{a},{b},{a * b > 0}\n" for a, b in rows))
    app = open_window(Model("xor"))
    for _ in range(2):  # a table that was only read is no work
        assert app.document.start_new_work("Open table", lambda: Model(path))
    paint(app)
    with app.answering(Answer.Cancel):
        assert not app.document.start_new_work("Choose IRIS", lambda: Model("iris"))
    assert len(app.model.dataset) == 41


def in_a_lesson(open_window, lesson=TWO_STEPS):
    app = open_window(Model("xor"))
    assert app.window.lessons.classroom.start(lesson)
    return app, app.window.lessons.classroom


def pin(app):
    app.document.keep_side_runs((SideRun("pinned", "First", app.document.snapshot()),))


def meet_a_goal(app):
    step = STEPS[0] | {"goal": {"min_score": 1, "rows": "training"}}
    assert app.window.lessons.classroom.start(Lesson.parsed({"title": "Goal", "steps": [step]}))
    app.train()


OWN_WORK = {
    "a setting": lambda app: app.document.edit("Widen", {"network.hidden.0.units": 7}),
    "a weight": lambda app: app.document.set_parameter(0, 0.5),
    "an answer": lambda app: app.click(app.window.lessons.classroom.panel.question.choices[0]),
    "a goal": meet_a_goal,
    "a pin": pin,
    "painting": paint,
}


@pytest.mark.parametrize("presenting", [False, True])
def test_only_ones_own_work_is_asked_about_between_lessons(open_window, presenting):
    app, room = in_a_lesson(open_window)
    if presenting:
        app.press("F5")
    try:
        for name, work in OWN_WORK.items():
            work(app)
            room.move(1)
            with app.answering(Answer.Cancel):
                assert not room.start(TWO_STEPS), name
            with app.answering(*[Answer.Discard] * (1 + (work in (pin, paint)))):
                assert room.start(TWO_STEPS)
        app.player.step_epoch()
        app.wait_until_still()
        app.document.reset()
        room.move(1)
        app.train()
        app.document.may_discard = lambda: False
        assert app.document.modified and room.start(TWO_STEPS)
    finally:
        if presenting:
            app.press("F5")


@pytest.mark.parametrize("add", [pin, paint])
def test_closing_asks_about_what_only_an_earlier_step_holds(open_window, tmp_path, add):
    app, room = in_a_lesson(open_window)
    add(app)
    room.move(1)
    app.document.save(tmp_path / "second.mlp")
    with app.answering(Answer.Cancel):
        assert not app.window.close()
    app.document.edit("Widen", {"network.hidden.0.units": 7})
    with app.answering(Answer.Discard, Answer.Cancel):  # only the changes since the save may go
        assert not app.window.close()
    app.document.save(tmp_path / "second.mlp")
    room.move(-1)
    assert app.document.modified  # no file holds what is on show again
    app.document.save(tmp_path / "first.mlp")
    for steps in 1, -1, 1:
        room.move(steps)
    assert app.window.close()


def test_points_painted_on_a_lessons_own_table_wait_at_their_step(open_window):
    steps = [{"title": "Own", "setup": {"data": "own", "unlocked": ["data"]}}, STEPS[1]]
    tables = {"own": LessonTable.of(Model("xor").dataset)}
    lesson = Lesson.parsed({"title": "Own", "steps": steps, "tables": tables})
    app, room = in_a_lesson(open_window, lesson)
    paint(app)
    room.move(1)
    room.move(-1)
    assert len(app.model.dataset) == 5


def test_other_data_in_a_lesson_asks_only_if_points_were_painted(open_window):
    steps = [{"title": "Own", "setup": {"data": "own", "unlocked": ["data"]}}]
    tables = {"own": LessonTable.of(Model("xor").dataset)}
    lesson = Lesson.parsed({"title": "Own", "steps": steps, "tables": tables})
    app, _ = in_a_lesson(open_window, lesson)
    same_design = partial(Model, app.model.project, app.model.dataset)
    assert app.document.start_new_work("Open table", same_design)
    paint(app)
    with app.answering(Answer.Cancel):
        assert not app.document.start_new_work("Open table", same_design)
    assert len(app.model.dataset) == 5


def test_pins_are_asked_about_again_if_the_other_lesson_does_not_begin(open_window, tmp_path):
    app, room = in_a_lesson(open_window)
    pin(app)
    room.move(1)
    with app.answering(Answer.Discard, lambda name_dialog: name_dialog.reject()):
        assert not room.start(TWO_STEPS.model_copy(update={"seed_by_name": True}))
    app.document.save(tmp_path / "second.mlp")
    with app.answering(Answer.Cancel):
        assert not app.window.close()


def test_an_opened_file_gets_none_of_the_earlier_runs(open_window, tmp_path):
    app, room = in_a_lesson(open_window)
    room.move(1)
    app.document.save(tmp_path / "second.mlp")
    room.move(-1)
    pin(app)
    room.move(1)
    with app.answering(Answer.Discard, Answer.Discard):
        app.window.files.open(tmp_path / "second.mlp")
    app.menu("Previous step")
    assert room.session.index == 0 and not app.document.file_state.side_runs


def test_an_earlier_steps_pins_outlast_leaving_the_lesson(open_window):
    app, room = in_a_lesson(open_window)
    pin(app)
    room.move(1)
    room.leave()
    app.menu("Return to the lesson")
    room.move(-1)
    assert [run.name for run in app.document.file_state.side_runs] == ["First"]
