import shutil
import subprocess
import sys

from numpy.testing import assert_array_equal

from mlpstudio import Model, save
from mlpstudio_app.widgets.messages import Answer
from support import fruit_file

KILLED_AT_WORK = """
import os, pathlib, sys
from mlpstudio_app.window import recovery
recovery.folder = lambda: pathlib.Path(sys.argv[1])
from mlpstudio_app.launch import start
app, window = start()
for _ in range(3):
    window.document.player.step_epoch()
    while window.document.player.busy:
        app.processEvents()
window.recovery.keep()
while window.recovery.writer.busy:
    app.processEvents()
os._exit(9)
"""


def keep(app):
    app.window.recovery.keep()
    app.qtbot.waitUntil(lambda: not app.window.recovery.writer.busy)


def test_work_comes_back_after_the_process_dies(open_window, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_WORK, tmp_path / "recovery"])
    assert killed.returncode == 9
    app = open_window(Model("xor"))
    with app.answering(Answer.Cancel):
        app.window.recovery.offer()
    assert app.model.dataset.schema.name == "XOR"
    with app.answering(Answer.Open):
        app.window.recovery.offer()
    expected = Model("spiral")
    expected.train(3)
    assert_array_equal(app.model.network.parameters, expected.network.parameters)
    assert (app.document.path, app.document.modified) == (None, True)
    assert list((tmp_path / "recovery").glob("*.mlp")) == [app.window.recovery.path]


def test_a_faulty_lesson_comes_back_even_when_the_program_starts_on_a_file(open_window, tmp_path):
    teacher = open_window(Model(fruit_file(tmp_path)))
    teacher.press("Ctrl+L")
    editor, recovery = teacher.window.lessons.editor, teacher.window.lesson_recovery
    editor.form.title.setText("")
    editor.form.text.setPlainText("Half a sent")
    recovery.keep()
    teacher.qtbot.waitUntil(lambda: not recovery.writer.busy)
    shutil.copy(recovery.path, recovery.path.with_stem("killed"))  # one that nobody holds
    save(Model("iris"), tmp_path / "iris.mlp")

    app = open_window(Model("xor"))
    with app.answering(Answer.Open):
        app.window.begin(tmp_path / "iris.mlp")
    again = app.window.lessons.editor
    assert again.draft == editor.draft and again.isVisible() and again.isWindowModified()
    assert app.document.name == "iris"
    with app.answering(Answer.Discard):
        app.click(again.new)
    app.qtbot.waitUntil(lambda: not app.window.lesson_recovery.path.exists())


def test_windows_leave_each_others_copies_alone(open_window):
    first = open_window(Model("xor"))
    first.train()
    keep(first)
    second = open_window(Model("iris"))
    second.window.recovery.offer()  # a question here would never be answered
    second.train()
    keep(second)
    with second.answering(Answer.Discard):
        second.window.close()
    assert first.window.recovery.path.exists()
    assert not second.window.recovery.path.exists()


def test_saved_work_leaves_no_copy(open_window, tmp_path):
    app = open_window(Model("xor"))
    app.train()
    keep(app)
    assert app.window.recovery.path.exists()
    app.document.save(tmp_path / "xor.mlp")
    app.qtbot.waitUntil(lambda: not app.window.recovery.path.exists())
