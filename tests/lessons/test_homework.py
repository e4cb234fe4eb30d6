import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlpstudio import Model, save
from mlpstudio.cli.main import run
from mlpstudio.errors import StudioError
from mlpstudio.files.contents import Contents
from mlpstudio.files.network_file import write
from mlpstudio.lessons import ATTACHMENT, judging, marking
from mlpstudio.lessons.judging import attempt_of, judge, judge_answer, resumed
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import decode, encode, read_lesson, write_lesson
from mlpstudio.lessons.marking import Marker
from mlpstudio.lessons.marks import Marks
from mlpstudio.lessons.progress import Progress, Response
from mlpstudio.lessons.text import split_at_formulas
from mlpstudio.lessons.walkthrough import played_through

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1"
ESSAY = "A line cannot part the rings, so the network needs a bend."
BY_PENCIL = {
    "data": "one row",
    "settings": {
        "data": {"validation_share": 0, "scale": False},
        "network.hidden": [{"units": 2, "activation": "relu"}],
        "training.loss": "half_squared_error",
        "training.learning_rate": 0.01,
    },
    "weights": [0.5, -1, 1, 0.25, -0.5, 0, 1.5, 1, 0],
    "unlocked": [],
}
COLUMNS = {"name": "Rows", "inputs": [{"name": "x1"}, {"name": "x2"}], "targets": ["y"]}
TABLES = {"one row": {"columns": COLUMNS, "x": [[1, 2], [-2, 1]], "y": [[0], [2]]}}


def asking(**number):
    step = {"title": "Ask", "setup": BY_PENCIL, "question": {"text": "?", "number": number}}
    lesson = Lesson.parsed({"title": "Pencil", "steps": [step], "tables": TABLES})
    lesson.check()
    return lesson


def answered(lesson, text, network=None):
    stage = lesson.stage(0)
    response = Response(text, network=network or attempt_of(stage.start()))
    return judge_answer(stage, lesson.questions[0], response)


# For the row (1, 2) with target 0: z = (2, −0.5), a = (2, 0), the output is 3 and its δ is 3.
@pytest.mark.parametrize(
    ("number", "value"),
    [
        ({"of": "weight", "part": "w1.2.2"}, 0.25),
        ({"of": "sum", "part": "h1.2"}, -0.5),
        ({"of": "output", "part": "h2.1"}, 3),
        ({"of": "output", "part": "h1.2", "row": 2}, 2.25),
        ({"of": "delta", "part": "h1.1"}, 4.5),
        ({"of": "gradient", "part": "w1.2.1"}, 9),
        ({"of": "gradient", "part": "b1.2"}, 0),
        ({"of": "updated", "part": "w1.2.1"}, 0.91),
        ({"of": "loss"}, 4.5),
        ({"of": "training_loss"}, (4.5 + 0.25**2 / 2) / 2),
        ({"of": "parameters"}, 9),
        ({"value": -7}, -7),
    ],
)
def test_a_number_is_the_one_worked_out_by_hand(number, value):
    lesson = asking(**number)
    assert answered(lesson, str(value)).right
    assert not answered(lesson, str(value + 0.05 * abs(value) + 0.001)).right


def test_a_number_may_be_spelled_in_any_usual_way_within_its_tolerance():
    lesson = asking(of="sum", part="h1.2", tolerance=0.01)
    for text in "−0,5", "-.51", "-4.9e-1", "-50%":
        assert answered(lesson, text).right, text
    assert answered(lesson, "-0.52") == ("-0.52", False, "−0.5")


def test_weights_of_a_students_own_do_not_make_a_number_right():
    lesson = asking(of="gradient", part="w1.2.1")
    zeroed = attempt_of(lesson.stage(0).start())._replace(weights=np.zeros(9))
    assert not answered(lesson, "0", zeroed).right


@pytest.mark.parametrize(
    ("number", "named"),
    [
        ({"of": "gradient", "part": "w3.1.1"}, "question.number: this network has no part"),
        ({"of": "loss", "row": 3}, "question.number.row: the data has only 2"),
        ({"of": "validation_loss"}, "no validation rows"),
        ({"of": "mood"}, "question.of: it should be one of"),
        ({"tolerance": 1}, "it needs a value"),
    ],
)
def test_a_number_that_cannot_be_had_is_refused(number, named):
    with pytest.raises(StudioError, match=named):
        asking(**number)


def homework(**changes):
    setup = {"data": "circles", "settings": {"stopping.epochs": 40}, "unlocked": ["network"]}
    questions = {
        "Guess": {"text": "Will it?", "choices": ["Yes", "No"], "answer": 1, "explanation": "Why."},
        "Work": {"text": "Its gradient?", "number": {"of": "gradient", "part": "w1.1.1"}},
        "Explain": {"text": "Why?", "written": True},
    }
    steps = [{"title": title, "question": each} for title, each in questions.items()]
    steps[0]["setup"] = setup
    steps.append({"title": "Train", "goal": {"min_score": 0.8}, "solution": {}})
    return Lesson.parsed({"title": "Rings", "seed_by_name": True, "steps": steps} | changes)


def gradient_of(lesson, student):
    model = lesson.stage(1, student).start()
    return lesson.questions[1].number.expected(model, model.network)


def hand_in(folder, student, lesson, choice=0, number=None, essay="", origin=""):
    model = lesson.stage(0, student).start()
    number = gradient_of(lesson, student) if number is None else number
    responses = {
        0: Response(["Yes", "No"][choice], choice),
        1: Response(f"{number:.3g}", network=attempt_of(model)),
    } | ({2: Response(essay)} if essay else {})
    model.train()
    progress = Progress(encode(lesson), 3, {3: attempt_of(model)}, responses, student, origin)
    path = folder / f"{student}.mlp"
    write(replace(Contents.of(model), attachments={ATTACHMENT: progress.attachment()}), path)
    return path


def test_a_name_gives_numbers_of_its_own_however_it_is_typed():
    lesson = homework()
    assert gradient_of(lesson, "Zoë Li") == gradient_of(lesson, " zoe\u0308  LI")
    assert len({gradient_of(lesson, name) for name in ("Ada", "Ben", "Cy", "")}) == 4
    assert "network.seed" not in lesson.stage(0, "Ada").unlocked
    same = homework(seed_by_name=False)
    assert gradient_of(same, "Ada") == gradient_of(same, "Ben")


def test_mark_shows_names_answers_and_identical_work(tmp_path, capsys):
    lesson = homework()
    write_lesson(lesson, tmp_path / "rings.lesson")
    hand_in(tmp_path, "Ada", lesson, essay=ESSAY, origin="a")
    hand_in(tmp_path, "Ben", lesson, 1, gradient_of(lesson, "Ada"), ESSAY.upper(), origin="b")
    hand_in(tmp_path, "Cy", lesson, essay="=1+1 \x1b[2J", origin="c")
    hand_in(tmp_path, "Di", lesson, origin="c")
    arguments = ["mark", str(tmp_path / "rings.lesson"), str(tmp_path)]
    assert run([*arguments, "-o", str(tmp_path / "marks.csv")], open_window=None) == 0
    printed = capsys.readouterr().out
    assert f"Ada.mlp, question 3: {ESSAY}" in printed and "\x1b" not in printed
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = "student", "goals met", "answers right", "question 2", "question 3", "identical"
    assert [[row[each] for each in columns] for row in rows] == [
        ["Ada", "1", "2", "right", "to read", "the same text in step 3 as Ben.mlp"],
        ["Ben", "1", "0", "wrong", "to read", "the same text in step 3 as Ada.mlp"],
        ["Cy", "1", "2", "right", "to read", "begun in the same file as Di.mlp"],
        ["Di", "1", "2", "right", "none", "begun in the same file as Cy.mlp"],
    ]
    assert rows[2]["question 3: Why?"].startswith("'=1+1")
    assert run([*arguments, "--json"], open_window=None) == 0
    ben = json.loads(capsys.readouterr().out)[1]
    assert (ben["student"], ben["answers"][0]["expected"]) == ("Ben", "Yes")


def test_equal_networks_and_answers_are_pointed_out(tmp_path):
    lesson = homework(seed_by_name=False)
    paths = [hand_in(tmp_path, name, lesson, choice=name == "Cy") for name in ("Ada", "Ben", "Cy")]
    assert Marks(Marker(lesson)).adding(paths).identical[1:] == [
        "the same networks and answers as Ada.mlp",
        "",
    ]


def test_work_is_still_marked_after_the_teacher_has_rearranged_the_lesson(tmp_path):
    path, values = hand_in(tmp_path, "Ada", homework()), json.loads(encode(homework()))
    values["steps"].insert(1, {"title": "New", "question": values["steps"][0]["question"]})
    values["steps"][0]["question"] = {"text": "Will it?", "choices": ["No", "Yes"], "answer": 2}
    marked = Marker(Lesson.parsed(values)).mark(path)
    assert (marked.met, marked.right, list(marked.answers)) == (1, 2, [0, 2])


def test_a_released_hand_in_is_marked_against_the_edition_that_it_was_made_in(monkeypatch):
    then = json.loads((RELEASED / "answers.json").read_text("utf-8"))["xor-lesson"]["verdicts"]
    rewritten = homework()
    monkeypatch.setattr(marking, "bundled_lessons", lambda: {"xor": rewritten})
    marks = Marks(Marker(rewritten)).adding([RELEASED / "xor-hand-in.mlp"])
    assert {str(step): list(each) for step, each in marks.rows[0].verdicts.items()} == then
    assert marks.marker.lesson == read_lesson(RELEASED / "xor.lesson")


def test_the_students_copy_gives_nothing_away_and_its_work_marks(tmp_path):
    file = encode(homework().without_answers())
    assert not {"answer", "explanation", "solution"} & set(file.decode().split('"'))
    copy = decode(file, "copy")
    assert Marker(homework()).mark(hand_in(tmp_path, "Ada", copy)).right == 2
    with pytest.raises(StudioError, match="students' copy"):
        Marker(copy)


def racing(max_loss):
    setup = {"data": "circles", "settings": {"stopping.epochs": 100, "stopping.patience": None}}
    goal = {"rows": "training", "max_loss": max_loss, "max_epochs": 10}
    return Lesson.parsed(
        {"title": "Race", "steps": [{"title": "Go", "setup": setup, "goal": goal}]}
    )


def test_a_goal_met_in_time_is_met_however_long_the_run_goes_on(tmp_path):
    model = racing(1).stage(0).start()
    at_10 = model.train().train_loss[10]
    assert model.history.train_loss[:10].min() > 1.001 * at_10
    save(model, tmp_path / "work.mlp")
    assert Marker(racing(1.001 * at_10)).mark(tmp_path / "work.mlp").met == 1
    late = Marker(racing(0.999 * at_10)).mark(tmp_path / "work.mlp").verdicts[0]
    assert not late.met and "too late" in late.detail


def test_a_run_too_long_to_repeat_is_not_failed_for_it(monkeypatch):
    lesson = racing(1)
    model = lesson.stage(0).start()
    model.train(5)
    monkeypatch.setattr(judging, "MAX_REPLAY_WORK", 1)
    verdict = judge(lesson.stage(0), lesson.goals[0], attempt_of(model))
    assert verdict.met and "too long to repeat" in verdict.detail


def test_plain_accuracy_does_not_pass_for_balanced_accuracy():
    def verdict(goal, at_first, chosen):
        setup = {"data": "circles", "settings": {"decision.balanced": at_first}}
        steps = [{"title": "S", "setup": setup, "goal": {"min_score": 0.1} | goal}]
        lesson = Lesson.parsed({"title": "T", "steps": steps})
        stage = lesson.stage(0)
        model = stage.start(stage.project.edit({"decision.balanced": chosen}))
        return judge(stage, lesson.goals[0], attempt_of(model))

    assert "locked" in verdict({}, True, False).detail
    assert verdict({}, True, True).detail.startswith("balanced accuracy")
    assert [verdict({"balanced": True}, False, each).met for each in (False, True)] == [False, True]


def test_a_step_comes_back_as_it_was_left():
    stage = Lesson.parsed(
        {"title": "T", "steps": [{"title": "S", "setup": {"data": "xor"}}]}
    ).stage(0)
    trained, typed = Model(stage.project.edit({"training.learning_rate": 0.02})), stage.start()
    trained.train(7)
    typed.set_parameter(0, 5)
    for left, epoch in (trained, 7), (typed, 0):
        again = resumed(stage, attempt_of(left))
        assert (again.project, again.trainer.epoch) == (left.project, epoch)
        np.testing.assert_array_equal(again.network.parameters, left.network.parameters)


def test_the_answer_key_has_the_number_and_a_way_to_the_goal():
    assert played_through(asking(of="gradient", part="w1.2.1"))[0].number == "9 ± 0.18"
    last = played_through(homework())[-1]
    assert last.after.trainer.epoch > 0 and "That gives accuracy" in last.solution


def test_dollar_signs_hold_formulas_but_not_money_or_the_text_of_format_1():
    assert split_at_formulas(r"So $a_1$ costs \$3") == ["So ", "a_1", " costs $3"]
    assert split_at_formulas("$5 or $10") == ["$5 or $10"]
    step = {"title": "S", "text": "US$ or A$x$", "setup": {"data": "xor"}}
    old = Lesson.parsed({"version": 1, "title": "T", "steps": [step]})
    assert split_at_formulas(old.steps[0].text) == [step["text"]]
