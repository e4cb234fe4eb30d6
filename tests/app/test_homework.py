import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QPushButton

from mlpstudio import Model
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import read_lesson
from mlpstudio.lessons.marking import Marker
from mlpstudio.lessons.walkthrough import played_through
from mlpstudio_app.lessons.marks import MarksDialog
from mlpstudio_app.lessons.worksheet import blocks

Answer = QMessageBox.StandardButton
SETUP = {"data": "circles", "settings": {"stopping.epochs": 40, "stopping.patience": None}}
GUESS = {"text": "Will it?", "choices": ["Yes", "No"], "answer": 1, "explanation": "It bends."}
STEPS = [
    {"title": "Guess", "text": "With $a^2$.", "setup": SETUP, "question": GUESS, "hint": "Look."},
    {
        "title": "Read",
        "setup": SETUP,
        "question": {"text": "That weight?", "number": {"of": "weight", "part": "w1.2.1"}},
    },
    {"title": "Explain", "question": {"text": "Why?", "written": True, "explanation": "Model."}},
    {"title": "Train", "goal": {"min_score": 0.8}, "solution": {}},
]
RINGS = Lesson.parsed({"title": "Rings", "steps": STEPS})


def named(name):
    def answer(dialog):
        QTest.keyClicks(dialog.name, name)
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)

    return answer


def saving_as_proposed(folder):
    def answer(dialog):
        box = dialog.findChild(QLineEdit, "fileNameEdit")
        box.setText(str(folder / box.text()))
        dialog.accept()

    return answer


def begin(open_window, lesson=RINGS, step=1, *answers):
    app = open_window(Model("xor"))
    app.room = app.window.lessons.classroom
    app.panel, app.question = app.room.panel, app.room.panel.question
    with app.answering(*answers):
        assert app.room.start(lesson, step - 1)
    QApplication.processEvents()
    return app


def test_homework_is_done_handed_in_marked_and_opened(open_window, tmp_path):
    lesson = RINGS.model_copy(update={"seed_by_name": True})
    app = begin(open_window, lesson, 1, named("Ada  Li"))
    assert "<img" in app.panel.text.text() and app.model.project.network.seed != 0
    app.click(app.question.choices[1])
    app.click(app.panel.reset)
    app.click(app.question.choices[0])
    app.train()
    assert "Right" in app.question.outcome.words and "on record: No" in app.question.rule.text()
    app.click(app.panel.next)
    app.type(app.question.number, "about 3")
    assert "Type a number" in app.panel.note.text()
    weight = app.model.network.layers[0].weights[1, 0]
    app.type(app.question.number, f"{weight:.3g}".replace(".", ","))
    app.click(app.panel.next)
    QTest.keyClicks(app.question.essay, "It needs a bend.")
    app.click(app.panel.next)
    app.train()
    app.click(app.panel.next)
    assert "Questions answered: 3 of 3" in app.panel.text.words
    with app.answering(saving_as_proposed(tmp_path)):
        app.click(app.panel.hand_in)

    teacher = open_window(Model("xor"))
    teacher.window.lessons.classroom.start(lesson, named=False)
    teacher.menu("Mark handed-in work…")
    dialog = teacher.window.findChild(MarksDialog)
    dialog.add([tmp_path])
    assert [dialog.sheet.text_at(0, column) for column in range(7)] == [
        "Ada Li",
        "Ada Li - Rings.mlp",
        "1 of 1",
        "1 of 2",
        "✗ No (right: Yes)",
        "✓ " + f"{weight:.3g}".replace(".", ","),
        "It needs a bend.",
    ]
    cell = dialog.sheet.visualRect(dialog.sheet.model().index(0, 6)).center()
    teacher.click(dialog.sheet.viewport(), cell)
    assert dialog.reading.toPlainText() == "Why?\nIt needs a bend."
    QTest.mouseDClick(dialog.sheet.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert teacher.document.path.name == "Ada Li - Rings.mlp"
    assert teacher.window.lessons.classroom.panel.question.essay.toPlainText() == "It needs a bend."
    teacher.menu("Previous step")
    teacher.menu("Previous step")
    assert teacher.model.trainer.epoch == 40  # the run of step 1 too
    assert not teacher.document.modified and not dialog.isVisible()
    teacher.menu("Mark handed-in work…")
    assert dialog.isVisible() and dialog.holds_marks


def test_what_was_done_outlasts_leaving_and_is_not_dropped_unasked(open_window, tmp_path):
    app = begin(open_window)
    app.click(app.question.choices[0])
    app.click("source.moons")  # within the lesson the record goes along, so nothing is asked
    app.click(app.panel.leave)
    with app.answering(Answer.Cancel):
        app.click("source.iris")
    app.menu("Return to the lesson")
    assert app.panel.isVisible() and app.question.choices[0].isChecked()
    app.click(app.panel.leave)
    with app.answering(Answer.Save, named("Ben"), saving_as_proposed(tmp_path)):
        app.click("source.iris")
    marked = Marker(RINGS).mark(tmp_path / "Ben - Rings.mlp")
    assert (marked.student, marked.right, app.document.name) == ("Ben", 1, "IRIS")


def test_a_goal_met_in_time_is_met_after_a_longer_run(open_window):
    at_10 = RINGS.stage(0).start().train(10).train_loss[10]
    goal = {"rows": "training", "max_loss": 1.001 * at_10, "max_epochs": 10}
    steps = [{"title": "Go", "setup": SETUP, "goal": goal}]
    app = begin(open_window, Lesson.parsed({"title": "Race", "steps": steps}))
    app.train()
    assert app.model.trainer.epoch == 40 and "Goal met" in app.panel.goal.words
    assert app.room.session.progress.attempts[0].epoch == 10


def test_finishing_puts_no_button_under_the_pointer(open_window):
    app = begin(open_window)
    first = app.panel.next.mapTo(app.window, app.panel.next.rect().center())
    for _ in range(3):
        app.click(app.panel.next)
        app.qtbot.wait(50)
        assert app.window.childAt(first) is app.panel.next
    for button in app.panel.next, app.panel.leave_at_end:
        place = button.mapTo(app.window, button.rect().center())
        app.click(button)
        QApplication.processEvents()
        under = app.window.childAt(place)
        assert not isinstance(under, QPushButton) or under is app.window.designer.data.more
    assert not app.panel.isVisible()


def test_presenting_hides_what_only_a_student_needs_and_ends_cleanly(open_window):
    app = begin(open_window)
    caption = app.window.designer.training.captions["training.optimizer"]
    usual = caption.font().pixelSize(), caption.width()
    assert app.panel.hint.isVisible() and app.question.rule.isVisible()
    app.window.presenter._restyle(1.25)  # the test's screen is too small to be zoomed
    assert not app.panel.hint.isVisible() and not app.question.rule.isVisible()
    for _ in range(2):
        app.press("PgDown")
    assert app.question.text.isVisible() and not app.question.essay.isVisible()
    for _ in range(2):
        app.press("PgDown")
    assert app.panel.finished and not app.panel.hand_in.isVisible()
    app.click(app.panel.leave_at_end)
    app.press("Esc")
    assert (caption.font().pixelSize(), caption.width()) == usual


@pytest.mark.parametrize("key", [False, True], ids=["worksheet", "key"])
def test_only_the_key_has_the_answers_and_both_have_pictures(open_window, key):
    host = open_window(Model("xor")).window.lessons.host
    pages = list(blocks(host, RINGS, played_through(RINGS), key))
    text = " ".join(each.toPlainText() for each in pages)
    weight = RINGS.stage(1).start().network.layers[0].weights[1, 0]
    for answer in "● Yes", "It bends.", f"{abs(weight):.4g} ±", "Model.", "One way":
        assert (answer in text) == key, answer
    pictured = ['src="picture"' in each.toHtml() for each in pages[1:]]
    assert pictured == [True, True, False, key]


def test_making_a_worksheet_leaves_the_worker_processes_alone(open_window):
    app = open_window(Model("xor"))
    pool = app.turn_to("Compare").pool
    list(blocks(app.window.lessons.host, RINGS, played_through(RINGS), key=False))
    assert pool.submit(abs, -2).result() == 2


def test_a_solution_is_taken_only_if_it_meets_the_goal(open_window):
    app = open_window(Model("circles"))
    app.press("Ctrl+L")
    editor = app.window.lessons.editor
    form = editor.form
    form.setCurrentIndex(3)
    app.type(form.limits["min_score"], 90)
    app.click(form.solve)
    assert "misses the goal" in app.message() and not form.solved.isVisible()
    app.document.edit("Fewer", {"network.hidden": [{"units": 5, "activation": "relu"}]})
    app.train()
    app.click(form.solve)
    form.title.setText("Solved")
    assert "Hidden layers: 5 relu" in played_through(editor.draft.lesson())[0].solution
    app.type(form.limits["max_hidden_units"], 3)
    assert editor.draft.lesson().steps[0].solution is None


def test_the_editor_writes_every_kind_of_question(open_window, tmp_path):
    app = open_window(Model("moons"))
    app.turn_to("Backprop").set_up({"stage": "backward", "row": 7, "part": "w2.3.4"})
    app.press("Ctrl+L")
    editor = app.window.lessons.editor
    form = editor.form.question
    app.click(editor.by_name)
    editor.form.setCurrentWidget(form)
    app.choose(form.kind, "A number")
    QTest.keyClicks(form.text, "Its gradient?")
    app.type(form.margin, 5)
    for kind in "A few sentences", "A choice":
        app.click(editor.add)
        editor.form.setCurrentWidget(form)
        app.choose(form.kind, kind)
        QTest.keyClicks(form.text, "Why?")
    form.choices.setPlainText("So\nNot so")
    app.type(form.answer, 2)
    editor.steps.setCurrentRow(0)
    editor.form.title.setText("Shown again")
    with app.answering(tmp_path / "mine.lesson"):
        app.click(editor.save)
    lesson = read_lesson(tmp_path / "mine.lesson")
    number, written, choice = lesson.questions.values()
    assert lesson.seed_by_name and written.written and choice.answer == 2
    assert [each.waits_for_the_run for each in (number, written, choice)] == [False, False, True]
    wanted = {"of": "gradient", "part": "w2.3.4", "row": 7, "percent": 5}
    assert number.number.model_dump(exclude_defaults=True) == wanted
    copy, worksheet, _ = editor.hand_out.menu().actions()
    with app.answering(tmp_path / "theirs.lesson"):
        copy.trigger()
    assert read_lesson(tmp_path / "theirs.lesson").withheld
    with app.answering(tmp_path / "sheet.pdf"):
        worksheet.trigger()
    assert b"/Subtype /Image" in (tmp_path / "sheet.pdf").read_bytes()


def test_a_worksheet_does_not_picture_the_solution_of_the_step_before(open_window):
    steps = [
        {
            "title": "Solve",
            "setup": {"data": "xor", "unlocked": ["training"]},
            "goal": {"min_score": 1, "rows": "training"},
            "solution": {},
        },
        {"title": "Look", "tab": "Backprop"},
        {"title": "Anew", "setup": {"data": "moons"}},
    ]
    lesson, host = (
        Lesson.parsed({"title": "T", "steps": steps}),
        open_window(Model("xor")).window.lessons.host,
    )
    for key in False, True:
        drawn = list(blocks(host, lesson, played_through(lesson), key))[1:]
        assert ["<img" in block.toHtml() for block in drawn] == [True, key, True]
