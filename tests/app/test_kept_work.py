"""Work that no file holds yet is kept, or let go only after asking."""

import numpy as np

from mlpstudio import Model
from mlpstudio.files.contents import SideRun
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.painting import repaint
from mlpstudio_app.widgets.messages import Answer


def test_points_painted_on_an_untrained_table_are_not_dropped_unasked(open_window, tmp_path):
    rows, path = np.random.default_rng(0).normal(size=(40, 2)), tmp_path / "points.csv"
    path.write_text("a,b,c\n" + "".join(f"{a},{b},{a * b > 0}\n" for a, b in rows))
    app = open_window(Model("xor"))
    for _ in range(2):  # a table that was only read is no work
        assert app.document.start_new_work("Open table", lambda: Model(path))
    app.document.replace("Paint", lambda: repaint(app.model, np.arange(40), np.ones((1, 2)), 0))
    with app.answering(Answer.Cancel):
        assert not app.document.start_new_work("Choose IRIS", lambda: Model("iris"))
    assert len(app.model.dataset) == 41


def test_an_earlier_steps_pins_outlast_leaving_the_lesson(open_window):
    steps = [{"title": data, "setup": {"data": data}} for data in ("xor", "moons")]
    app = open_window(Model("xor"))
    room = app.window.lessons.classroom
    assert room.start(Lesson.parsed({"title": "Two", "steps": steps}))
    app.document.keep_side_runs((SideRun("pinned", "First", app.document.snapshot()),))
    room.move(1)
    room.leave()
    app.menu("Return to the lesson")
    room.move(-1)
    assert [run.name for run in app.document.file_state.side_runs] == ["First"]
