from dataclasses import replace

import numpy as np
import pytest

from mlpstudio import Model, save
from mlpstudio.data.split import Split
from mlpstudio.files.contents import Attachment, Contents
from mlpstudio.files.network_file import write
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.judging import attempt_of, solved
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons
from mlpstudio.lessons.marking import Marker
from mlpstudio.lessons.marks import Marks
from mlpstudio.lessons.progress import Progress

LESSONS = bundled_lessons()
SMALL = {"network.hidden": [{"units": 6, "activation": "tanh"}], "stopping.epochs": 30}


def lesson_with(goal, unlocked=("data", "network", "training", "stopping", "weights")):
    setup = {"data": "circles", "settings": SMALL, "unlocked": unlocked}
    return Lesson.parsed(
        {"title": "Rings", "steps": [{"title": "Go", "setup": setup, "goal": goal}]}
    )


LESSON = lesson_with({"min_score": 0.95, "max_hidden_units": 6})
PROJECT = LESSON.stage(0).project


@pytest.fixture
def verdict(tmp_path):
    def marked(work, lesson=LESSON):
        write(work if isinstance(work, Contents) else Contents.of(work), tmp_path / "work.mlp")
        result = Marker(lesson).mark(tmp_path / "work.mlp")
        assert not result.problem
        return result.verdicts[0]

    return marked


def trained(changes=None, *arguments):
    model = Model(PROJECT.edit(changes or {}), *arguments)
    model.train()
    return model


def claiming(model, project):
    """The file of `model`, edited to say that it has these settings."""
    contents = Contents.of(model)
    return replace(contents, manifest=contents.manifest.model_copy(update={"project": project}))


def test_honest_work_passes_with_the_score_that_its_predictions_earn(verdict):
    model = trained()
    rows = model.split.validation
    accuracy = np.mean(model.predict(model.dataset.x[rows]) == model.dataset.y[rows])
    assert verdict(model) == (True, f"accuracy {accuracy:.1%}")
    assert verdict(trained({"data.extras": ["squares"], "network.hidden": []})).met
    too_wide = verdict(trained({"network.hidden.0.units": 7}))
    assert not too_wide.met and "7 hidden units" in too_wide.detail


@pytest.mark.parametrize(
    "changes",
    [{"data.noise": 0}, {"data.seed": 1}, {"data.validation_share": 0.1}, {"data.source": "blobs"}],
)
def test_work_on_other_data_does_not_pass(verdict, changes):
    model = trained(changes)
    assert model.results().validation.score >= 0.95
    assert not verdict(model).met and "locked" in verdict(model).detail


def test_a_file_edited_to_name_the_lessons_data_does_not_pass(verdict):
    easy = trained({"data.source": "blobs"})
    assert easy.results().validation.score >= 0.95
    assert not verdict(claiming(easy, PROJECT)).met


def test_an_edited_split_does_not_pass(verdict):
    poor = trained({"network.hidden": []})
    right = poor.predict(poor.dataset.x) == poor.dataset.y
    picked = Model(
        poor.project, poor.dataset, Split.from_parts(right.astype(np.int8)), poor.preparation
    )
    picked.network.parameters[:] = poor.network.parameters
    assert picked.results().validation.score == 1
    assert verdict(picked) == verdict(poor) and not verdict(picked).met


def test_an_edited_preparation_does_not_pass(verdict):
    usual = Model(PROJECT)
    shifted = usual.preparation.edit({"inputs.center": [1.5, -1.5]})
    model = trained({"stopping.epochs": 80}, usual.dataset, usual.split, shifted)
    assert model.results().validation.score >= 0.95
    assert not verdict(model).met


def test_edited_scores_do_not_pass(verdict):
    model = Model(PROJECT)
    model.train(1)
    model.history.table[:] = 0, 1, 0, 1
    assert not verdict(model).met


def test_weights_that_are_no_numbers_do_not_pass(verdict):
    lesson, model = lesson_with({"min_score": 0.4}), Model(PROJECT)
    nothing = attempt_of(model)._replace(weights=np.full(model.network.parameters.size, np.nan))
    assert not verdict(with_attempts(Model("xor"), {0: nothing}), lesson).met


def with_attempts(model, attempts):
    record = Progress(b"", None, attempts).attachment()
    return replace(Contents.of(model), attachments={ATTACHMENT: record})


def test_an_edited_epoch_does_not_pass(verdict):
    lesson, model = lesson_with({"min_score": 0.95, "max_epochs": 3}), trained()
    assert "epoch 30" in verdict(model, lesson).detail
    younger = with_attempts(model, {0: attempt_of(model)._replace(epoch=3)})
    assert not verdict(younger, lesson).met
    assert "not when its run is repeated" in verdict(younger, lesson).detail


def test_a_locked_setting_is_named(verdict):
    lesson = lesson_with({"min_score": 0.95}, ["training.optimizer"])
    assert verdict(trained({"training.learning_rate": 0.03}), lesson) == (
        False,
        "a locked setting differs: Learning rate",
    )


def test_one_file_shows_every_goal(tmp_path):
    lesson = LESSONS["neuron"]
    attempts = {
        index: attempt_of(solved(lesson.stage(index), lesson.steps[index].solution))
        for index in lesson.goals
    }
    write(with_attempts(Model("iris"), attempts), tmp_path / "all.mlp")
    del attempts[6]
    write(with_attempts(Model("iris"), attempts), tmp_path / "most.mlp")
    marker = Marker(lesson)
    assert [marker.mark(tmp_path / name).met for name in ("all.mlp", "most.mlp")] == [4, 3]
    assert "no network for it" in marker.mark(tmp_path / "most.mlp").verdicts[6].detail


def test_an_unreadable_file_is_a_row_like_any_other(tmp_path):
    save(trained(), tmp_path / "good.mlp")
    (tmp_path / "cut.mlp").write_bytes((tmp_path / "good.mlp").read_bytes()[:900])
    odd = replace(Contents.of(trained()), attachments={ATTACHMENT: Attachment([1])})
    write(odd, tmp_path / "odd.mlp")
    marker, names = Marker(LESSON), ["cut.mlp", "gone.mlp", "odd.mlp", "good.mlp"]
    header, *rows = Marks(marker).adding([tmp_path / name for name in names]).table()
    assert [row[:2] for row in rows] == [[name, "1" * (name == "good.mlp")] for name in names]
    assert {len(row) for row in rows} == {len(header)}
    assert [bool(row[-1]) for row in rows] == [True, True, True, False]


def test_a_trained_network_does_not_pass_for_one_set_by_hand(tmp_path):
    model = LESSONS["neuron"].stage(1).start()
    model.train()
    save(model, tmp_path / "work.mlp")
    assert model.results().train.score >= 0.95
    assert Marker(LESSONS["neuron"]).mark(tmp_path / "work.mlp").met == 0


def test_a_run_from_another_step_is_not_taken_for_a_goal_to_be_met_by_hand(tmp_path):
    lesson = LESSONS["perceptron"]
    model = lesson.stage(2).start()
    model.trainer.step_batch()
    write(with_attempts(model, {}), tmp_path / "step 3.mlp")
    assert Marker(lesson).mark(tmp_path / "step 3.mlp").verdicts[1].detail == "no network for it"
