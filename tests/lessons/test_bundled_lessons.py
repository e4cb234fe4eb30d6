"""Every built-in lesson is played, and whatever its texts say will happen is asserted."""

import itertools
from functools import cache

import numpy as np
import pytest

from mlpstudio.analysis.gradient_check import check_gradients
from mlpstudio.analysis.landscape import over_parameters
from mlpstudio.analysis.layer_statistics import LayerStatistics
from mlpstudio.analysis.noise_floor import noise_floor
from mlpstudio.analysis.race import race
from mlpstudio.analysis.trace import NextStep, trace_data_row
from mlpstudio.comparison import compare, cross_validate
from mlpstudio.lessons.judging import attempt_of, in_time, judge, solved
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, decode, encode
from mlpstudio.lessons.step import Solution
from mlpstudio.training.threads import single_thread

LESSONS = bundled_lessons()
SLOW = "handwriting", "autoencoder"  # their goals are in test_picture_lessons.py
GOALS = [
    (name, index + 1)
    for name, lesson in LESSONS.items()
    for index in lesson.goals
    if name not in SLOW
]
COIN_TOSS = pytest.approx(np.log(2), abs=0.005)
RATE, BATCH, HIDDEN = "training.learning_rate", "training.batch_size", "network.hidden"


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with single_thread():
        yield


def start(name, step):
    return LESSONS[name].stage(step - 1).start()


@cache
def played(name, step):
    """The step's model after one press of Play."""
    return tried(name, step, {})


def tried(name, step, settings):
    return solved(LESSONS[name].stage(step - 1), Solution(settings=settings))


@cache
def finished(name, step):
    return solved(LESSONS[name].stage(step - 1), LESSONS[name].steps[step - 1].solution)


def passes(lesson, step, model):
    goal = lesson.goals[step - 1]
    return judge(lesson.stage(step - 1), goal, attempt_of(in_time(goal, model) or model)).met


def meets(name, step, settings):
    return passes(LESSONS[name], step, tried(name, step, settings))


def answer(name, step):
    question = LESSONS[name].steps[step - 1].question
    if question.choices:
        return question.choices[question.answer - 1]
    model = start(name, step)
    return question.number.expected(model, model.network)


def layers(activation, *units):
    return {HIDDEN: [{"units": n, "activation": activation} for n in units]}


def reseeded(lesson):
    values = lesson.model_dump(mode="json")
    for step in values["steps"]:
        if step["setup"]:
            step["setup"]["settings"]["network.seed"] = 2
    return Lesson.parsed(values)


def outputs(model):
    """Each layer's, on the training rows."""
    return [layer.outputs for layer in model.network.trace(model.prepared(model.split.train)[0])]


def test_they_form_a_course_and_each_survives_its_file():
    assert list(LESSONS) == [
        *("perceptron", "neuron", "xor", "approximation", "descent", "backprop", "optimizers"),
        *("activations", "starting-weights", "depth", "overfitting", "regression"),
        *("iris-and-digits", "trust", "handwriting", "autoencoder"),
    ]
    for name, lesson in LESSONS.items():
        assert decode(encode(lesson), name).model_dump() == lesson.model_dump()
        assert lesson.goals
        assert all(len(each.choices) > 2 for each in lesson.questions.values() if each.choices)


@pytest.mark.parametrize(("name", "step"), GOALS)
def test_a_goal_is_unmet_at_the_start_and_met_by_its_solution(name, step):
    lesson, solution = LESSONS[name], LESSONS[name].steps[step - 1].solution
    assert not passes(lesson, step, start(name, step))
    assert passes(lesson, step, finished(name, step))
    if solution.settings:  # then merely pressing Play must not do
        assert not passes(lesson, step, played(name, step))
    other = reseeded(lesson)  # a goal that hangs on luck could be missed on another computer
    assert passes(other, step, solved(other.stage(step - 1), solution))


def test_perceptron():
    name = "perceptron"
    assert answer(name, 1) == 0.5 and start(name, 2).results().train.score == 0.5
    trainer = start(name, 3).trainer
    assert NextStep(trainer).new.tolist() == [1, 2, -0.5]
    trainer.step_batch()
    assert NextStep(trainer).new.tolist() == [0, 2, answer(name, 3)]
    *_, before, last = (each.parameters for each in played(name, 4).trainer.timeline.checkpoints)
    assert answer(name, 4).startswith("Stop") and (before == last).all()
    assert played(name, 4).results().train.score == 1 > start(name, 4).results().train.score
    data, weights = start(name, 5).dataset, np.linspace(-2, 2, 9)
    lines = itertools.product(weights, repeat=3)
    most = max(np.sum((data.x @ [w1, w2] + b > 0) == data.y) for w1, w2, b in lines)
    assert answer(name, 5) == "Three" and most == 3 and played(name, 5).results().train.score < 0.75
    assert outputs(start(name, 6))[0].tolist() == [[0, 1, 1, 1], [1, 1, 1, 0]]


def test_one_neuron():
    model = start("neuron", 1)
    assert answer("neuron", 1) == "Only a straight line"
    assert model.answers(np.array([[-3.0, -3], [0, 0], [5, 5]]))[:, 1] == pytest.approx(0.5)
    orange = model.dataset.x[model.dataset.y == 0]
    assert orange.mean(axis=0).min() > 1
    too_far_up = start("neuron", 3)
    assert np.mean(too_far_up.predict(too_far_up.dataset.x) == 1) > 0.75
    assert start("neuron", 4).results().train.loss == COIN_TOSS
    assert answer("neuron", 4) == pytest.approx(-np.log(0.1), abs=0.001)
    assert (start("neuron", 5).network.parameters == model.network.parameters).all()
    assert answer("neuron", 6) == "Near 0.693"
    assert played("neuron", 6).results().train.loss == COIN_TOSS


def test_xor():
    assert "50%" in answer("xor", 1) and "0.693" in answer("xor", 2)
    for step in 1, 2:
        model = played("xor", step)
        assert model.results().train.loss == COIN_TOSS
        assert model.probabilities(model.dataset.x) == pytest.approx(0.5, abs=0.01)
    model = played("xor", 4)
    assert model.results().train.score == 1 and answer("xor", 4).startswith("One class")
    corners = outputs(model)[0].T.round()
    assert np.abs(corners).min() == 1
    assert {len(np.unique(corners[model.dataset.y == k], axis=0)) for k in (0, 1)} == {1, 2}
    assert not meets("xor", 5, layers("tanh", 2))


def test_approximation():
    def slopes(step):
        """Those that hold over a stretch of the data's range."""
        heights = played(name, step).answers(np.linspace(-5, 5, 201)[:, None])[:, 0]
        values, counts = np.unique((np.diff(heights) * 20).round(2), return_counts=True)
        return values[counts > 2]

    name = "approximation"
    assert answer(name, 1) == "A flat part and a slope" and len(slopes(1)) == 2 and 0 in slopes(1)
    assert answer(name, 2) == "Four" and 3 <= len(slopes(2)) <= 4
    assert played(name, 2).results().validation.score > 0.95
    assert not meets(name, 3, layers("tanh", 2))
    assert start(name, 4).network.parameters.size == 49
    wider = LESSONS[name].stage(3).project.edit(layers("tanh", 100))
    assert wider.network.build(1, 1).parameters.size == answer(name, 4)
    assert answer(name, 5) == "Nothing" and played(name, 5).results().validation.score < 0.5


def test_descent():
    def path(step):
        checkpoints = played("descent", step).trainer.timeline.checkpoints
        return np.array([checkpoint.parameters[:2] for checkpoint in checkpoints], float)

    model = start("descent", 1)
    x, y = model.prepared(model.split.train)
    bottom = np.linalg.lstsq(x, y)[0].ravel()
    lows, highs = np.transpose(over_parameters(model.trainer, 0, 1).extent)
    assert (lows < bottom).all() and (bottom < highs).all()
    steady, slow, large, wild = map(path, (1, 2, 3, 4))
    steps = np.linalg.norm(np.diff(steady, axis=0), axis=1)
    assert answer("descent", 1) == "get shorter" and (np.diff(steps) < 0).all()
    assert steady[-1] == pytest.approx(bottom, abs=0.01)
    left = np.linalg.norm(slow - bottom, axis=1)
    assert answer("descent", 2) == "About half way there" and 0.4 < left[-1] / left[0] < 0.6
    assert left[1:] / left[:-1] == pytest.approx(0.98, abs=0.003)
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
    trace, place = trace_data_row(model, 0), model.network.index_of(0, 1, 0)
    hidden, output = trace.layers
    assert hidden.inputs.tolist() == [1, 2] and trace.target.tolist() == [1]
    assert hidden.outputs.tolist() == [2, 0] and trace.loss == 2
    assert [answer("backprop", step) for step in (1, 2, 3, 4)] == pytest.approx([3, 2, 3, 0.94])
    assert output.weight_gradient[0, 0] == 4
    assert hidden.weight_gradient.tolist() == [[3, 0], [6, 0]]
    assert len(model.dataset) == 1  # so that Update and the check show the student's own numbers
    assert NextStep(model.trainer).new[place] == pytest.approx(0.94)
    checks = check_gradients(
        model.network, *model.prepared(np.arange(1)), loss=model.trainer.settings.loss
    )
    assert all(check.passed for check in checks)
    model = start("backprop", 6)
    assert [trace_data_row(model, row).gradient[place] for row in range(3)] == [6, 0, 3.375]
    assert NextStep(model.trainer).new[place] == pytest.approx(answer("backprop", 6), abs=0.0005)
    assert finished("backprop", 7).trainer.progress.optimizer.steps == 500


def test_optimizers():
    name = "optimizers"
    model = played(name, 1)
    assert len(model.split.train) == 300 and model.trainer.progress.optimizer.steps == 30
    assert answer(name, 1).startswith("Hardly") and 0.67 < model.results().train.loss < 0.693
    assert tried(name, 2, {BATCH: 10}).trainer.progress.optimizer.steps == 900
    assert meets(name, 2, {BATCH: 10}) and not meets(name, 2, {BATCH: 64})
    valley = over_parameters(start(name, 3).trainer, 0, 1)
    [best], [twice] = (race(valley, rates={"sgd": rate}, steps=100).lanes for rate in (None, 0.2))
    assert best.rate == LESSONS[name].steps[2].view["rates"]["sgd"]
    assert answer(name, 3).startswith("Climb out") and twice.losses[5] > 10 * twice.losses[0]
    plain, momentum = race(valley, rates=LESSONS[name].steps[3].view["rates"], steps=100).lanes
    assert momentum.losses[-1] < plain.losses[-1] / 2
    assert answer(name, 4) == pytest.approx(sum(0.9**age for age in range(200)))
    *_, adam = race(valley, rates=LESSONS[name].steps[4].view["rates"], steps=1).lanes
    assert valley.gradient[0] / valley.gradient[1] == pytest.approx(3, abs=0.1)
    assert answer(name, 5) == "It moves both by 0.5"
    assert adam.path[1] - adam.path[0] == pytest.approx([0.5, 0.5], abs=1e-4)


def test_activations():
    name = "activations"
    model, shallow, deep = start(name, 2), start(name, 1).project, played(name, 2)
    assert shallow.edit(layers("sigmoid", 6, 6, 6, 6)) == model.project
    gradients = LayerStatistics(model.trainer).now(model.network.parameters).gradient
    assert gradients[0] < gradients[-1] / 100 and answer(name, 3) == 0.25**-4
    assert answer(name, 2) == "No better than a coin toss" and deep.results().train.loss > 0.69
    assert meets(name, 4, layers("relu", 6, 6, 6, 6))
    for seed in range(3):  # so wild a run goes otherwise on another computer
        model = tried(name, 5, {"network.seed": seed})
        assert LayerStatistics(model.trainer).now(model.network.parameters).dead.max() >= 0.75
        assert model.results().validation.score < 0.8


def test_starting_weights():
    name = "starting-weights"
    assert answer(name, 1) == "The weights never move"
    assert not any(layer.weights.any() for layer in played(name, 1).network.layers)
    weights = played(name, 2).network.layers[0].weights
    assert answer(name, 2) == "The same border, six times"
    assert np.ptp(weights, axis=1).max() < 1e-6 and np.abs(weights - 0.5).max() > 0.1
    weights = finished(name, 3).network.layers[0].weights
    assert len(np.unique(weights.round(1), axis=1).T) >= 3  # the fewest lines that can fence it in
    assert "coin toss" in answer(name, 4) and played(name, 4).results().train.loss == COIN_TOSS
    assert np.mean(np.abs(outputs(start(name, 5))[:2]) > 0.99) > 0.9
    view = LESSONS[name].steps[6].view
    comparison = compare(start(name, 7), view["vary"], seeds=view["seeds"])
    two, _, eight = (sum(run.score < 1 for run in each.runs) for each in comparison.standings())
    assert answer(name, 7).startswith("8 units") and 7 <= two <= 13 and eight == 0


def test_depth():
    def growth(step):
        """Of the signal's size, from one hidden layer to the next."""
        first, *_, last, _ = (np.sqrt(np.mean(each**2)) for each in outputs(start("depth", step)))
        return (last / first) ** (1 / 9)

    assert growth(1) == pytest.approx(0.27, abs=0.03) and 2.6 < growth(2) < 3
    stuck = played("depth", 1)
    assert answer("depth", 1) == "Next to nothing" and stuck.results().train.loss == COIN_TOSS
    assert not outputs(stuck)[-2].any()
    exploded = played("depth", 2).history
    assert answer("depth", 2) == "Diverge at once"
    assert exploded.stop_reason == "diverged" and exploded.epochs < 2
    assert answer("depth", 3) == pytest.approx((2 / 16) ** 0.5, abs=0.001)
    assert start("depth", 1).project == start("depth", 4).project == start("depth", 5).project
    sizes = [each.std() for each in outputs(finished("depth", 4))[:-1]]
    assert max(sizes) < 2 * min(sizes)


def test_overfitting():
    name = "overfitting"
    model, plenty = played(name, 1), played(name, 5)
    history = model.history
    assert sum(layer.weights.size for layer in model.network.layers) > 1000
    assert (len(model.split.train), len(model.split.validation)) == (60, 440)
    assert answer(name, 1) == "It falls, then rises"
    assert history.validation_loss[[0, -1]].min() > 2 * history.validation_loss.min()
    assert history.train_loss[-1] < history.train_loss[history.best_epoch] / 2
    assert not meets(name, 2, {"training.l2": 0.001}) and not meets(name, 2, {"training.l2": 0.1})
    assert tried(name, 1, {HIDDEN: []}).history.validation_loss.min() > 0.6  # a line meets no goal
    stopped = finished(name, 4)
    assert stopped.use_best and stopped.history.epochs == stopped.history.best_epoch + 20
    cures = [finished(name, step).results().validation.loss for step in (2, 3, 4)]
    assert min(cures) > 0.22 and max(cures) < 0.29
    assert (plenty.dataset.x == model.dataset.x).all()
    assert (plenty.split.validation == model.split.validation).all()
    assert len(plenty.split.train) == 560 and np.isin(model.split.train, plenty.split.train).all()
    assert answer(name, 5).startswith("Below") and plenty.results().validation.loss < min(cures)


def test_regression():
    noisy = played("regression", 2)
    assert noisy.project.data.noise == 4 * start("regression", 1).project.data.noise
    assert answer("regression", 2) == "Near the floor"
    assert noisy.results().validation.loss == pytest.approx(noise_floor(noisy), rel=0.1)
    pulled = played("regression", 3)
    assert pulled.network.shape == (1, 1)
    ratios = pulled.dataset.y[:, 0] / (10 + 3 * pulled.dataset.x[:, 0])
    assert len(pulled.split.train) == 50 and np.sum(ratios[pulled.split.train] > 2.5) == 5
    assert ratios[pulled.split.validation].max() < 1.3
    assert answer("regression", 3).startswith("Pull") and pulled.results().validation.score < 0
    assert 0 < tried("regression", 4, {"training.loss": "huber"}).results().validation.score < 0.9
    model = start("regression", 5)
    scores = [run.score for run in cross_validate(model, folds=5).standing().runs]
    assert len(model.dataset) == 60 and len(scores) == 5 and np.ptp(scores) > 0.1


def test_iris_and_digits():
    name = "iris-and-digits"
    model = finished(name, 2)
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
