"""A file of each released format opens whole. These fixtures are never rewritten.

The first release saved all that is in fixtures/format-1, and gave the figures in answers.json.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from mlpstudio import Project, load, rewind, save
from mlpstudio.comparison.storage import unpack
from mlpstudio.files.network_file import read
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.judging import check_solutions
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import decode, read_lesson
from mlpstudio.lessons.marking import Marker
from mlpstudio.lessons.progress import Progress

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.mlp"
SAVED = FORMAT_1.with_suffix("")
ANSWERS = json.loads((SAVED / "answers.json").read_text(encoding="utf-8"))
SINGLE = 1e-4  # what rounding to single precision can grow to in a few epochs
LESSONS = [
    ("own.lesson", "own-hand-in.mlp", ANSWERS["own"]),
    ("xor.lesson", "xor-hand-in.mlp", ANSWERS["xor-lesson"]),
]


def test_format_1_answers_and_continues_as_it_did_when_saved():
    model = load(FORMAT_1)
    assert model.dataset.schema.classes == ("cat", "dog", "émeu")
    answer = model.probabilities({"weight": 9.5, "coat": "none", "born": "2022-03-01"})
    assert answer[0] == pytest.approx([0.115171458703, 0.774071991191, 0.110756550106], rel=1e-9)
    assert [(mark.epoch, mark.text) for mark in model.history.marks] == [(4, "learning rate 0.02")]
    assert model.train(5).train_loss[13] == pytest.approx(0.176192381561, rel=1e-9)


def test_format_1_keeps_its_timeline_and_companions():
    contents = read(FORMAT_1)
    [pinned] = contents.side_runs
    assert (pinned.kind, pinned.name) == ("pinned", "four epochs")
    earlier = rewind(contents.model(), 4).network.parameters
    assert earlier.tolist() == pinned.contents.model().network.parameters.tolist()
    note = contents.attachments["note"]
    assert (note.values, note.arrays["b"].tolist()) == ({"a": 1}, [0, 1, 2])


def test_format_1_continues_from_an_earlier_epoch_with_adams_memory_of_that_epoch():
    contents = read(FORMAT_1)
    rewound, pinned = rewind(contents.model(), 4), contents.side_runs[0].contents.model()
    assert rewound.train(2).train_loss[-1] == pinned.train(2).train_loss[-1]


@pytest.fixture(params=["as released", "saved again"])
def saved(request, tmp_path):
    def path_of(name):
        if request.param == "as released":
            return SAVED / name
        save(load(SAVED / name), tmp_path / name)
        return tmp_path / name

    return path_of


@pytest.mark.parametrize("name", ["houses", "xor"])
def test_a_network_answers_continues_and_restarts_as_it_did(saved, name):
    model, then = load(saved(f"{name}.mlp")), ANSWERS[name]
    answer = model.probabilities if model.dataset.classifies else model.predict
    assert answer(then["rows"]) == pytest.approx(np.array(then["answers"]), rel=1e-9)
    assert model.history.epochs == then["epochs"]
    assert model.results().train.loss == pytest.approx(then["train_loss"], rel=SINGLE)
    assert model.train(3).train_loss[-1] == pytest.approx(then["loss_3_epochs_on"], rel=SINGLE)
    again = model.restarted().train(3).train_loss[-1]
    assert again == pytest.approx(then["loss_of_a_new_run"], rel=SINGLE)


@pytest.mark.parametrize(("name", "hand_in", "then"), LESSONS, ids=["own", "xor"])
def test_a_lesson_sets_up_the_networks_that_it_did(name, hand_in, then):
    carried = Progress.of(read(SAVED / hand_in).attachments[ATTACHMENT]).lesson
    for lesson in read_lesson(SAVED / name), decode(carried, hand_in):
        starts = [lesson.stage(index).start() for index in range(len(lesson.steps))]
        losses = [model.results().train.loss for model in starts]
        assert losses == pytest.approx(then["starting_losses"], rel=SINGLE)
    check_solutions(lesson)


@pytest.mark.parametrize(("name", "hand_in", "then"), LESSONS, ids=["own", "xor"])
def test_a_hand_in_gets_the_marks_that_it_did(saved, name, hand_in, then):
    marked = Marker(read_lesson(SAVED / name)).mark(saved(hand_in))
    assert {str(step): list(each) for step, each in marked.verdicts.items()} == then["verdicts"]


def test_a_set_up_of_format_1_means_the_starting_project_that_it_did():
    projects = json.loads((SAVED / "starting-projects.json").read_text(encoding="utf-8"))
    steps = [{"title": name, "setup": {"data": name}} for name in projects]
    lesson = Lesson.parsed({"version": 1, "title": "All", "steps": steps})
    for index, then in enumerate(projects.values()):
        assert lesson.stage(index).project == Project.checked(then)


def test_saving_writes_format_2(tmp_path):
    save(load(FORMAT_1), tmp_path / "again.mlp")
    with np.load(tmp_path / "again.mlp") as archive:
        manifest = json.loads(archive["manifest.json"])
    [side] = manifest["companions"]["side_runs"]
    assert manifest["version"] == side["manifest"]["version"] == 2


def test_stored_comparisons_keep_their_results_and_can_be_finished(saved):
    contents, then = read(saved("compared.mlp")), ANSWERS["compared"]
    varied, folds = (
        unpack(one.values, one.arrays, contents.model().dataset)
        for one in (contents.attachments[name] for name in ("compare_vary", "compare_folds"))
    )
    assert [one.label for one in varied.standings()] == then["labels"]
    assert [one.score.mean for one in varied.standings()] == pytest.approx(then["means"])
    assert varied.winner().variant == then["winner"]
    assert sorted(folds.results) == [0, 1]
    scores = [one.score for one in folds.run().standing().runs]
    assert scores == pytest.approx(then["fold_scores"], abs=1e-3)
