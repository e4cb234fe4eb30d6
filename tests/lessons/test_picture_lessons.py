"""What the lessons on handwriting and on the autoencoder say will happen."""

import numpy as np
import pytest

from mlpstudio import encode, explain, fool
from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.analysis.pictures.codes import copy_errors, has_map
from mlpstudio.data.pictures.look import drawn_row
from mlpstudio.lessons.judging import solved
from mlpstudio.lessons.lesson_file import bundled_lessons
from mlpstudio.lessons.step import Solution
from mlpstudio.training.threads import single_thread

MIDDLE = np.s_[12:17, 12:17]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with single_thread():
        yield


def played(name, step):
    """The step's model after its solution or one press of Play, and the answers of all steps."""
    lesson = bundled_lessons()[name]
    questions = {at: each.question for at, each in enumerate(lesson.steps, 1) if each.question}
    answers = {at: each.choices[each.answer - 1] for at, each in questions.items() if each.choices}
    return solved(lesson.stage(step - 1), lesson.steps[step - 1].solution or Solution()), answers


def test_handwriting():
    templates, answers = played("handwriting", 2)
    assert templates.network.shape == (784, 10) and len(templates.dataset) == 5000
    assert answers[2].startswith("Orange")
    assert (templates.network.layers[0].weights[:, 0].reshape(28, 28)[MIDDLE] < 0).mean() > 0.8
    assert 0.88 < templates.results().validation.score < 0.92

    model, _ = played("handwriting", 3)
    scribbles = np.random.default_rng(0).random((30, 1, 6, 2)).tolist()
    sure = model.probabilities([drawn_row(model.dataset, each) for each in scribbles]).max(axis=1)
    assert "with confidence" in answers[4] and (sure > 0.8).mean() > 0.3

    x, y = (each[model.split.validation] for each in (model.dataset.x, model.dataset.y))
    votes = [explain(model, each, 0).votes * (each.reshape(28, 28) == 0) for each in x[y == 0][:10]]
    assert answers[5].startswith("Yes") and all(each[MIDDLE].sum() > 0 for each in votes)

    runners_up = np.argsort(model.probabilities(x[:10]))[:, -2]
    fooled = [fool(model, each, into, 0.095).fooled for each, into in zip(x, runners_up)]
    assert answers[6].startswith("Under a tenth") and sum(fooled) >= 8


def test_the_autoencoder():
    wide, answers = played("autoencoder", 1)
    rows, labelled = wide.split.validation, wide.dataset.labelled
    x, y = labelled.x[rows].astype(float), labelled.y[rows]
    copies = wide.predict(x)
    # Readable: a copy is nearest to its own original. Smoother: neighbours differ less.
    nearest = (np.square(x).sum(axis=1) - 2 * copies @ x.T).argmin(axis=1)
    assert answers[1] == "Readable, but smoother" and (y[nearest] == y).mean() > 0.9
    assert np.square(np.diff(copies)).mean() < 0.7 * np.square(np.diff(x)).mean()

    narrow, _ = played("autoencoder", 2)
    scores = evaluate(narrow, rows)
    assert has_map(narrow) and scores.score < evaluate(wide, rows).score - 0.2
    assert answers[2] == str(copy_errors(scores, labelled).by_class.argmin())
    codes = encode(narrow, x)
    neighbours = np.square(codes[:, None] - codes).sum(axis=2).argsort(axis=1)[:, 1]
    assert (y[neighbours] == y).mean() > 0.4  # by chance, 0.1
    assert answers[4] == "The network"
    assert scores.score > Baselines(narrow).linear(rows).score + 0.05
