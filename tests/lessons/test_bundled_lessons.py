"""Every built-in lesson is played, and whatever its texts say will happen is asserted."""

import numpy as np
import pytest

from mlpstudio.analysis.gradient_check import check_gradients
from mlpstudio.analysis.layer_statistics import LayerStatistics
from mlpstudio.analysis.noise_floor import noise_floor
from mlpstudio.analysis.trace import NextStep, trace_data_row
from mlpstudio.comparison import compare, cross_validate
from mlpstudio.lessons.judging import attempt_of, judge, solved
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, decode, encode
from mlpstudio.lessons.step import Solution
from mlpstudio.training.threads import single_thread

LESSONS = bundled_lessons()
GOALS = [(name, index + 1) for name, lesson in LESSONS.items() for index in lesson.goals]
COIN_TOSS = pytest.approx(np.log(2), abs=0.005)
RATE, BATCH, HIDDEN = "training.learning_rate", "training.batch_size", "network.hidden"


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with single_thread():
        yield


def start(name, step):
    return LESSONS[name].stage(step - 1).start()


def played(name, step, settings=None):
    """The step's model after one press of Play."""
    return solved(LESSONS[name].stage(step - 1), Solution(settings=settings or {}))


def meets(name, step, settings):
    stage, goal = LESSONS[name].stage(step - 1), LESSONS[name].goals[step - 1]
    return judge(stage, goal, attempt_of(played(name, step, settings))).met


def answer(name, step):
    question = LESSONS[name].steps[step - 1].question
    return question.choices[question.answer - 1]


def layers(activation, *units, dropout=0):
    return {HIDDEN: [{"units": n, "activation": activation, "dropout": dropout} for n in units]}


def reseeded(lesson, seed):
    values = lesson.model_dump(mode="json")
    for step in values["steps"]:
        if step["setup"]:
            step["setup"]["settings"]["network.seed"] = seed
    return Lesson.parsed(values)


def test_there_are_eleven_and_each_survives_its_file():
    assert len(LESSONS) == 11
    for name, lesson in LESSONS.items():
        assert decode(encode(lesson), name).model_dump() == lesson.model_dump()
        assert lesson.goals


@pytest.mark.parametrize(("name", "step"), GOALS)
def test_a_goal_is_unmet_at_the_start_and_met_by_its_solution(name, step):
    for seed in range(3):
        lesson = reseeded(LESSONS[name], seed)
        stage, goal = lesson.stage(step - 1), lesson.goals[step - 1]
        solution = lesson.steps[step - 1].solution
        assert not judge(stage, goal, attempt_of(stage.start())).met
        verdict = judge(stage, goal, attempt_of(solved(stage, solution)))
        assert verdict.met, (seed, verdict)
    if LESSONS[name].steps[step - 1].solution.settings:  # then merely pressing Play must not do
        assert not meets(name, step, {})


def test_one_neuron():
    model = start("neuron", 1)
    assert answer("neuron", 1) == "Only a straight line"
    assert model.answers(np.array([[-3.0, -3], [0, 0], [5, 5]]))[:, 1] == pytest.approx(0.5)
    orange = model.dataset.x[model.dataset.y == 0]
    assert orange.mean(axis=0).min() > 1
    assert (start("neuron", 4).network.parameters == model.network.parameters).all()
    too_far_up = start("neuron", 3)
    assert np.mean(too_far_up.predict(too_far_up.dataset.x) == 1) > 0.75
    assert answer("neuron", 5) == "Little better than guessing"
    assert played("neuron", 5).results().validation.score < 0.65


def test_xor():
    for step in 1, 2:
        model = played("xor", step)
        assert answer("xor", step).startswith("No")
        assert model.results().train.loss == COIN_TOSS
        assert model.probabilities(model.dataset.x) == pytest.approx(0.5, abs=0.01)
    model = played("xor", 4)
    assert model.results().train.score == 1
    hidden = model.network.trace(model.prepared(np.arange(4))[0])[0].outputs.T
    first, second = hidden[model.dataset.y == 0]
    assert first == pytest.approx(second, abs=0.1) and np.abs(first).min() > 0.9
    assert not meets("xor", 5, layers("tanh", 2))


def test_descent():
    def path(step):
        checkpoints = played("descent", step).trainer.timeline.checkpoints
        return np.array([checkpoint.parameters[:2] for checkpoint in checkpoints], float)

    model = start("descent", 1)
    x, y = model.prepared(model.split.train)
    bottom = np.linalg.lstsq(x, y)[0].ravel()
    steady, slow, large, wild = map(path, (1, 2, 3, 4))
    steps = np.linalg.norm(np.diff(steady, axis=0), axis=1)
    assert answer("descent", 1) == "get shorter" and (np.diff(steps) < 0).all()
    assert steady[-1] == pytest.approx(bottom, abs=0.01)
    assert answer("descent", 2) == "About half way there"
    assert 0.4 < np.linalg.norm(slow[-1] - bottom) / np.linalg.norm(slow[0] - bottom) < 0.6
    assert answer("descent", 3).startswith("To and fro")
    assert np.linalg.norm(large[1] - large[0]) == pytest.approx(9 * steps[0], rel=1e-3)
    offsets = large - bottom
    assert ((offsets[:-1] * offsets[1:]).sum(axis=1) < 0).all()
    assert (np.diff(played("descent", 3).history.train_loss) < 0).all()
    assert large[-1] == pytest.approx(bottom, abs=0.02)
    diverged = played("descent", 4)
    assert answer("descent", 4) == "It climbs out of the bowl" and np.abs(wild[-1]).max() > 50
    assert (np.diff(diverged.history.train_loss) > 0).all()
    assert diverged.history.stop_reason == "diverged" and diverged.use_best
    assert not meets("descent", 5, {RATE: 0.9})


def test_backpropagation():
    model = start("backprop", 1)
    trace = trace_data_row(model, 0)
    hidden, output = trace.layers
    assert hidden.inputs.tolist() == [1, 2] and trace.target.tolist() == [1]
    assert hidden.outputs.tolist() == [2, 0]
    assert output.outputs[0] == float(answer("backprop", 1)) == 3 and trace.loss == 2
    assert output.sum_gradient[0] == float(answer("backprop", 2)) == 2
    assert output.weight_gradient[0, 0] == 4
    assert hidden.sum_gradient.tolist() == [float(answer("backprop", 3)), 0] == [3, 0]
    assert hidden.weight_gradient.tolist() == [[3, 0], [6, 0]]
    updated = NextStep(model.trainer).new[model.network.index_of(0, 1, 0)]
    assert updated == pytest.approx(float(answer("backprop", 4))) == pytest.approx(0.94)
    checks = check_gradients(
        model.network, *model.prepared(np.arange(3)), loss=model.trainer.settings.loss
    )
    assert all(check.passed for check in checks)
    assert played("backprop", 6).trainer.progress.optimizer.steps == 900


def test_activations():
    model = start("activations", 1)
    gradients = LayerStatistics(model.trainer).now(model.network.parameters).gradient
    assert gradients[0] < gradients[-1] / 100
    before = model.network.layers[0].weights.copy()
    model.train()
    assert answer("activations", 1) == "It will learn almost nothing"
    assert model.results().validation.loss == COIN_TOSS
    assert model.network.layers[0].weights == pytest.approx(before, abs=0.02)
    assert meets("activations", 3, layers("relu", 6, 6, 6, 6))
    assert (
        played("activations", 1, layers("sigmoid", 6) | {RATE: 1}).results().validation.score > 0.95
    )
    for seed in range(3):  # so wild a run goes otherwise on another computer
        model = played("activations", 4, {"network.seed": seed})
        assert LayerStatistics(model.trainer).now(model.network.parameters).dead.max() >= 0.75
        assert model.results().validation.score < 0.8


def test_starting_weights():
    name = "starting-weights"
    assert answer(name, 1) == "The weights never move"
    assert not any(layer.weights.any() for layer in played(name, 1).network.layers)
    weights = played(name, 2).network.layers[0].weights
    assert answer(name, 2) == "The same border, six times"
    assert np.ptp(weights, axis=1).max() < 1e-6 and np.abs(weights - 0.5).max() > 0.1
    weights = played(name, 3, {"network.initializer": "auto"}).network.layers[0].weights
    assert len(np.unique(weights.round(1), axis=1).T) >= 3  # the fewest lines that can fence it in
    view = LESSONS[name].steps[4].view
    comparison = compare(start(name, 5), view["vary"], seeds=view["seeds"])
    two, _, eight = (sum(run.score < 1 for run in each.runs) for each in comparison.standings())
    assert answer(name, 5).startswith("8 units") and 7 <= two <= 13 and eight == 0


def test_optimizers():
    model = played("optimizers", 1)
    assert len(model.split.train) == 300 and model.trainer.progress.optimizer.steps == 30
    assert answer("optimizers", 1).startswith("No") and model.results().train.loss > 0.67
    assert played("optimizers", 2, {BATCH: 10}).trainer.progress.optimizer.steps == 900
    assert meets("optimizers", 2, {BATCH: 10}) and not meets("optimizers", 2, {BATCH: 64})
    momentum = played("optimizers", 3, {"training.optimizer": "momentum"})
    assert momentum.results().validation.loss == pytest.approx(0.2, abs=0.03)
    assert answer("optimizers", 4) == "Far lower"
    assert played("optimizers", 4).results().validation.loss < 0.03
    tuned = played("optimizers", 4, {"training.optimizer": "sgd", RATE: 1})
    assert tuned.results().validation.loss < 0.03


def test_overfitting():
    model = played("overfitting", 1)
    history = model.history
    assert sum(layer.weights.size for layer in model.network.layers) > 1000
    assert len(model.split.train) == len(model.split.validation) == 60
    assert answer("overfitting", 1) == "It falls, then rises"
    assert history.validation_loss[-1] > 2 * history.validation_loss.min()
    assert history.validation_loss[0] > 2 * history.validation_loss.min()
    assert history.train_loss[-1] < history.train_loss[history.best_epoch] / 2
    assert not meets("overfitting", 2, {"training.l2": 0.001})
    assert played("overfitting", 2, {"training.l2": 1}).results().validation.loss == COIN_TOSS
    stopped = played("overfitting", 4, {"stopping.patience": 20})
    assert stopped.use_best and stopped.history.epochs == stopped.history.best_epoch + 20
    plenty = played("overfitting", 5)
    train, validation = plenty.results()
    assert answer("overfitting", 5) == "Stay close together" and len(plenty.split.train) == 1000
    assert validation.loss == pytest.approx(train.loss, abs=0.05)


def test_regression():
    noisy = played("regression", 2)
    assert noisy.project.data.noise == 4 * start("regression", 1).project.data.noise
    assert answer("regression", 2) == "Near the floor"
    assert noisy.results().validation.loss == pytest.approx(noise_floor(noisy), rel=0.1)
    pulled = played("regression", 3)
    ratios = pulled.dataset.y[:, 0] / (10 + 3 * pulled.dataset.x[:, 0])
    assert len(pulled.split.train) == 50 and np.sum(ratios[pulled.split.train] > 2.5) == 5
    assert ratios[pulled.split.validation].max() < 1.3
    assert answer("regression", 3).startswith("Pull") and pulled.results().validation.score < 0
    assert 0 < played("regression", 4, {"training.loss": "huber"}).results().validation.score < 0.9
    model = start("regression", 5)
    scores = [run.score for run in cross_validate(model, folds=5).standing().runs]
    assert len(model.dataset) == 60 and len(scores) == 5 and np.ptp(scores) > 0.1


def test_iris_and_digits():
    name = "iris-and-digits"
    model = played(name, 2)
    assert list(map(len, model.split)) == [90, 30, 30]
    setosa, versicolor, virginica = (model.dataset.x[model.dataset.y == k, 2] for k in range(3))
    assert answer(name, 1) == "setosa" and setosa.max() < versicolor.min()
    assert virginica.min() < versicolor.max()
    rows = model.split.validation
    actual = np.array(model.dataset.class_names)[model.dataset.y[rows]]
    pairs = {tuple(sorted(pair)) for pair in zip(actual, model.predict(model.dataset.x[rows]))}
    assert {" and ".join(pair) for pair in pairs if len(set(pair)) == 2} == {answer(name, 3)}
    narrow = played(name, 5)
    assert narrow.network.shape == (64, 2, 10) and narrow.results().validation.score < 0.7
