"""Whatever the lesson "Can you trust this score?" says will happen is asserted."""

import numpy as np
import pytest

from mlpstudio.lessons.judging import solved
from mlpstudio.lessons.lesson_file import bundled_lessons
from mlpstudio.lessons.step import Solution

LESSON = bundled_lessons()["trust"]


def played(step, settings=None):
    stage = LESSON.stage(step - 1)
    model = solved(stage, Solution(settings=settings or {}))
    assert stage.broken_lock(model.project) is None
    return model


def scores(step, settings=None):
    model = played(step, settings)
    return model.results().validation.score, model.test_result().score


def answer(step):
    question = LESSON.steps[step - 1].question
    return question.choices[question.answer - 1]


def test_patients():
    shown, true = scores(1)
    assert answer(1) == "About 0"
    assert shown == pytest.approx(0.9, abs=0.05) and true == pytest.approx(0, abs=0.2)
    model = played(2)
    patients = model.dataset.split_values("patient id")
    trained, validated, tested = (set(patients[rows]) for rows in model.split)
    assert answer(2) == "Their patients were in training too"
    assert (
        validated <= trained and not tested & trained and (len(trained), len(tested)) == (80, 200)
    )
    honest, better = scores(3, {"data.split": "group", "data.split_by": "patient id"})
    assert answer(3) == "better than before"
    assert honest == pytest.approx(0.4, abs=0.1) and better > true + 0.15


def test_dust():
    shown, true = scores(4)
    assert answer(4) == "Under 0.3"
    assert shown == pytest.approx(0.7, abs=0.07) and true < 0.3
    honest, true = scores(5, {"data.split": "time", "data.split_by": "day"})
    assert answer(5) == "The latest days"
    assert honest == pytest.approx(0.35, abs=0.07) and honest == pytest.approx(true, abs=0.12)


def test_strokes():
    def found_and_false_alarms(model):
        rows = model.split.validation
        alarms, ill = model.predict(model.dataset.x[rows]) == "yes", model.dataset.y[rows] == 1
        return alarms[ill].mean(), alarms[~ill].mean()

    plain, balanced = played(6), played(7, {"decision.balanced": True})
    assert np.bincount(plain.dataset.y).tolist() == [943, 57]
    assert plain.results().validation.score == pytest.approx(0.94, abs=0.006)
    assert answer(6) == "Hardly any" and max(found_and_false_alarms(plain)) < 0.1
    found, false_alarms = found_and_false_alarms(balanced)
    assert answer(7) == "More false alarms" and found > 0.6 and false_alarms > 0.15


def test_bicycles():
    dataset = LESSON.stage(7).start().dataset
    known = slice(dataset.own_rows)
    assert answer(8) == "To add two numbers"
    assert (dataset.x[known, -2:].sum(axis=1) == dataset.y[known, 0]).all()
    shown, true = scores(8)
    assert shown > 0.985 and true == pytest.approx(0, abs=0.15)
    honest, true = scores(9)
    assert honest == pytest.approx(true, abs=0.1)


def test_tuning():
    tries = np.array([scores(10, {"network.seed": seed}) for seed in range(15)])
    winners = tries[tries[:, 0] >= 0.75]
    assert 3 <= len(winners) <= 7
    assert answer(11) == "You chose it by them"
    assert winners[:, 1] == pytest.approx(0.5, abs=0.1)
