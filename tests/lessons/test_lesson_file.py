import copy
import json
import random
import time
from contextlib import suppress

import numpy as np
import pytest

from mlpstudio import Model
from mlpstudio.errors import StudioError
from mlpstudio.lessons import lesson_file, table
from mlpstudio.lessons.controls import CONTROLS, HIDDEN, WEIGHTS, changed_controls, within
from mlpstudio.lessons.draft import Draft
from mlpstudio.lessons.goal import Goal
from mlpstudio.lessons.lesson_file import bundled_lessons, decode, encode, read_lesson, write_lesson
from mlpstudio.lessons.marking import Marker
from mlpstudio.presets import starting_project
from support import assert_one_sentence, coloured_sizes, fruit_file

LESSONS = bundled_lessons()


def values_of(name):
    return json.loads(encode(LESSONS[name]))


def put(values, path, value):
    for key in path[:-1]:
        values = values[key]
    values[path[-1]] = value


def refusal(content):
    with pytest.raises(StudioError) as raised:
        decode(content if isinstance(content, bytes) else json.dumps(content).encode(), "my.lesson")
    assert_one_sentence(str(raised.value))
    return str(raised.value)


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        ((2, "goal", "min_score"), 95, "step 3, goal.min_score: it should be less"),
        ((2, "goal"), {"max_epochs": 5}, "step 3, goal.min_score: a goal needs"),
        ((2, "goal", "rows"), "validation", "step 3, goal.rows: this set-up has no validation"),
        ((0, "question", "answer"), 4, "step 1, question.answer: there are only 3"),
        ((1, "tab"), "Trian", "step 2, tab:"),
        ((1, "titel"), "x", "step 2, titel:"),
        ((1, "highlight"), ["rate"], "step 2, control: there is no control 'rate'"),
        ((0, "setup"), None, "step 1, setup: the first step needs one"),
        ((3, "setup", "data"), "../secret.csv", "step 4, setup.data:"),
        ((3, "setup", "weights"), [1, 2], "step 4, setup.weights: the network has 9 parameters"),
        (
            (4, "setup", "settings", "training.learning_rate"),
            -1,
            "step 5, setup.settings.learning_r",
        ),
        ((4, "setup", "settings", "data.rows"), 10**6, "step 5, setup.settings.rows:"),
        ((4, "setup", "settings", "data.source"), "iris", "step 5, setup.settings.source:"),
        (
            (4, "setup", "settings", "network.hidden"),
            [{"units": 4000, "activation": "relu"}] * 2,
            "step 5, setup.settings.hidden: a lesson's network has at most 200,000",
        ),
    ],
)
def test_a_fault_is_refused_with_its_step_and_field(path, value, named):
    values = values_of("xor")
    put(values["steps"], path, value)
    assert f"my.lesson has a fault in {named}" in refusal(values)


def test_other_files_are_refused_with_the_cause(monkeypatch):
    assert "line 2, column 3" in refusal(b'{"title": "x",\n  oops}')
    assert "not a lesson" in refusal(b"[" * 100_000)
    assert "UTF-8" in refusal('{"title": "Régression"}'.encode("cp1252"))
    assert "newer" in refusal(values_of("xor") | {"version": 3})
    assert "steps" in refusal(values_of("xor") | {"steps": [{}] * 51})
    values = values_of("backprop")
    values["tables"]["three rows"]["x"][1].pop()
    assert "table 'three rows': each row needs 2 values" in refusal(values)
    monkeypatch.setattr(lesson_file, "MAX_BYTES", 100)
    assert "larger than" in refusal(b" " * 101)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_what_notepad_saves(encoding):
    text = encode(LESSONS["neuron"]).decode().replace("\n", "\r\n")
    assert decode(text.encode(encoding), "x") == LESSONS["neuron"]


def _paths(values, path=()):
    inner = values.items() if isinstance(values, dict) else enumerate(values[:4])
    for key, value in inner:
        yield (*path, key)
        if isinstance(value, dict | list):
            yield from _paths(value, (*path, key))


def test_a_damaged_lesson_is_refused_in_one_sentence_or_works():
    chance, draft, model = random.Random(0), Draft(), Model(coloured_sizes())
    draft.steps.append(draft.capture(model, model.network.parameters, "Train", {}))
    originals = [values_of("backprop"), values_of("xor"), json.loads(encode(draft.lesson()))]
    odd = [None, True, -1, 0, 2, 1.5, 1e308, 10**400, float("nan"), "", "x" * 3000, "\ud800"]
    odd += [[], [[]], [None], {}, {"a": 1}, "category", "softmax"]
    started, refused = time.process_time(), 0
    for _ in range(600):
        values = copy.deepcopy(chance.choice(originals))
        put(values, chance.choice(list(_paths(values))), chance.choice(odd))
        content = json.dumps(values).encode()
        if chance.random() < 0.1:
            content = content[: chance.randrange(len(content))]
        try:
            lesson = decode(content, "my.lesson")
        except StudioError as error:
            assert_one_sentence(str(error))
            refused += 1
        else:
            encode(lesson)
            with suppress(StudioError):
                Marker(lesson)
    assert 300 < refused < 600 and time.process_time() - started < 20


def test_a_step_made_from_a_table_carries_it_and_sets_up_the_same_model(tmp_path):
    path = fruit_file(tmp_path)
    model, draft = Model(path), Draft('Fruit [\n 1 ] "é"')
    model.train(3)
    draft.steps += [draft.capture(model, model.network.parameters, "Data", {}) for _ in range(2)]
    draft.steps[1].keeps_weights = False
    write_lesson(draft.lesson(), tmp_path / "fruit.lesson")
    path.unlink()
    lesson = read_lesson(tmp_path / "fruit.lesson")
    again = lesson.stage(0).start()
    assert lesson.title == draft.title and len(lesson.tables) == 1
    assert again.project == model.project and again.dataset.schema == model.dataset.schema
    np.testing.assert_array_equal(again.dataset.x, model.dataset.x)
    assert again.results() == model.results()
    assert lesson.stage(1).start().results() == model.restarted().results()

    iris = Model("iris")
    draft.steps = [draft.capture(iris, iris.network.parameters, "Train", {})]
    assert not draft.lesson().tables and draft.lesson().steps[0].setup.weights is None


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 10)
    model = Model(coloured_sizes())
    with pytest.raises(StudioError, match="at most 10 values"):
        Draft().capture(model, model.network.parameters, "Train", {})


def test_editing_keeps_all_of_a_lesson():
    for lesson in LESSONS.values():
        assert encode(Draft.of(lesson).lesson()) == encode(lesson)


def test_every_setting_has_a_control_that_can_lock_it():
    project = starting_project("moons")
    paths = {f"{group}.{name}" for group, values in project.model_dump().items() for name in values}
    assert paths - {HIDDEN} == {each for each in CONTROLS if not within(each, HIDDEN)} - {WEIGHTS}
    deeper = project.edit({HIDDEN: [*project.network.hidden, project.network.hidden[-1]]})
    assert changed_controls(project, deeper) == [f"{HIDDEN}.layers"]
    assert f"{HIDDEN}.units" in changed_controls(project, deeper.edit({f"{HIDDEN}.2.units": 99}))


def test_a_goal_reads_as_a_sentence():
    goal = Goal(min_score=0.95, max_hidden_units=6)
    assert (
        goal.sentence("accuracy")
        == "Validation accuracy of 95% or more, with at most 6 hidden units"
    )
    goal = Goal(rows="training", min_score=0.9, max_loss=0.1, max_epochs=30)
    assert goal.sentence("r2") == "Training R² of 0.9 or more and loss of 0.1 or less, by epoch 30"


def test_a_goal_that_the_teachers_trained_weights_give_away_is_refused():
    model, draft = Model("xor"), Draft()
    model.train()
    draft.steps.append(draft.capture(model, model.network.parameters, "Train", {}))
    draft.steps[0].values["goal"] = {"rows": "training", "min_score": 1}
    with pytest.raises(StudioError, match=r"Step 1, goal: .* already meet it"):
        draft.lesson()
    draft.steps[0].keeps_weights = False
    assert draft.lesson().goals
