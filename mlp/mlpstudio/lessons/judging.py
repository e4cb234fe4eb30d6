"""Whether a network meets a goal and whether an answer is right, on the lesson's own data."""

import math
from typing import NamedTuple

import numpy as np

from mlpstudio.errors import StudioError
from mlpstudio.lessons.controls import CONTROLS, WEIGHTS
from mlpstudio.lessons.goal import MAX_EPOCHS, Goal, Verdict
from mlpstudio.lessons.lesson import Lesson, Stage, blaming
from mlpstudio.lessons.progress import Attempt, Response
from mlpstudio.lessons.question import Question, number_text
from mlpstudio.lessons.step import Solution
from mlpstudio.lessons.text import plain
from mlpstudio.model import Model
from mlpstudio.rewinding import rewind

MAX_REPLAY_WORK = 1e11  # multiplications in forward passes: some tens of seconds
BATCH_OVERHEAD = 1e5  # what one batch costs however small it is, in the same unit
# Another computer rounds differently, and training magnifies that.
SCORE_SLACK, LOSS_SLACK = 0.02, 1.1


class Unfair(StudioError):
    """A student's network is not one that the step allows."""


def _rebuilt(stage: Stage, attempt: Attempt) -> Model:
    """Only the design and the weights are the student's. Rows, split and scaling are made anew."""
    if lock := stage.broken_lock(attempt.project):
        raise Unfair(f"a locked setting differs: {lock}")
    if stage.setup.by_hand and attempt.epoch:
        raise Unfair("it was trained, not set by hand")
    try:
        model = stage.start(attempt.project)
    except StudioError:
        raise Unfair("the design does not fit the lesson's data") from None
    if attempt.weights.shape != model.network.state.shape:
        raise Unfair("the weights do not fit the lesson's data")
    with np.errstate(over="ignore"):
        model.network.state[:] = attempt.weights
    return model


def judge(stage: Stage, goal: Goal, attempt: Attempt) -> Verdict:
    try:
        model = _rebuilt(stage, attempt)
    except Unfair as error:
        return Verdict(False, str(error))
    verdict = goal.verdict(model.project, model.results(), attempt.epoch, model.metric)
    if verdict.met and goal.counts_epochs:  # weights do not show their age, so train again
        if not affordable(model, attempt.epoch):
            return Verdict(True, f"{verdict.detail}; its run is too long to repeat")
        curves = stage.start(attempt.project).train(math.ceil(attempt.epoch)).table
        if goal.first_reached(curves, LOSS_SLACK, SCORE_SLACK) is None:
            return Verdict(False, f"{verdict.detail}, but not when its run is repeated")
    return verdict


def affordable(model: Model, epochs: float) -> bool:
    rows = len(model.dataset)
    batches = rows / (model.project.training.batch_size or rows) + 1
    work = rows * model.network.cost_per_sample + batches * BATCH_OVERHEAD
    return epochs * work <= MAX_REPLAY_WORK


def attempt_of(model: Model) -> Attempt:
    epoch = model.history.best_epoch if model.use_best else model.trainer.epoch
    return Attempt(model.project, model.active_network().state, epoch)


def in_time(goal: Goal, model: Model) -> Model | None:
    """The run as it was when it first met a goal that has a deadline, however it went on."""
    epoch = goal.met_in_time(model.history.table)
    if epoch is None:
        return None
    recorded = max(each for each in model.trainer.timeline.epochs if each <= epoch)
    if not affordable(model, epoch - recorded):
        return None
    earlier = rewind(model, recorded)
    if epoch > recorded:
        earlier.train(epoch - recorded)
    return earlier


def resumed(stage: Stage, attempt: Attempt | None) -> Model:
    """A step's network as the student left it. Its run is not kept, so it is trained again."""
    try:
        kept = _rebuilt(stage, attempt) if attempt else None
    except Unfair:
        kept = None
    if attempt is None or kept is None:
        return stage.start()
    model = stage.start(attempt.project)
    if attempt.epoch >= 1 and affordable(model, attempt.epoch):
        model.train(math.floor(attempt.epoch))
    same = np.allclose(model.network.state, attempt.weights, rtol=1e-3, atol=1e-5)
    return model if same or WEIGHTS not in stage.unlocked else kept


class Answer(NamedTuple):
    text: str  # the student's
    right: bool | None = None  # None if it is for the teacher to read, or the answer is withheld
    expected: str = ""  # the right answer, or why there is none


def judge_answer(stage: Stage, question: Question, response: Response) -> Answer:
    text, number = response.text, question.number
    if question.withheld or question.written:
        return Answer(text)
    if number is None:
        assert question.answer is not None
        right = question.choices[question.answer - 1]
        # By its words, in case the choices were put in another order since.
        known = text in question.choices
        same = text == right if known else response.choice == question.answer - 1
        return Answer(text, same, right)
    try:
        expected = number.value
        if expected is None:
            model = _asked_about(stage, response.network)
            expected = number.expected(model, model.network)
        assert expected is not None
        return Answer(text, number.accepts(text, expected), number_text(expected))
    except StudioError as error:
        return Answer(text, False, f"none, as {plain(str(error)).rstrip('.')}")


def _asked_about(stage: Stage, attempt: Attempt | None) -> Model:
    if attempt is None:
        raise Unfair("the file has no network for it")
    model = _rebuilt(stage, attempt)
    if WEIGHTS not in stage.unlocked and not attempt.epoch:
        start = stage.starting_weights(model)
        if not np.allclose(model.network.parameters, start, rtol=1e-4, atol=1e-7):
            raise Unfair(f"a locked setting differs: {CONTROLS[WEIGHTS]}")
    return model


def solved(stage: Stage, solution: Solution) -> Model:
    """The model that a student has after following the solution."""
    model = stage.start(stage.project.edit(solution.settings))
    if solution.weights is not None:
        if len(solution.weights) != model.network.parameters.size:
            raise StudioError("Its weights do not fit the network.")
        model.network.parameters[:] = solution.weights
    epochs = model.project.stopping.epochs if solution.epochs is None else solution.epochs
    if epochs > MAX_EPOCHS or not affordable(model, epochs):
        raise StudioError("Its run is too long to play.")
    if not stage.setup.by_hand:
        model.train(solution.epochs)
    return model


def check_solution(lesson: Lesson, index: int) -> None:
    goal, solution = lesson.steps[index].goal, lesson.steps[index].solution
    if goal and solution:
        with blaming(f"Step {index + 1}", "solution"):
            stage = lesson.stage(index)
            model = solved(stage, solution)
            verdict = judge(stage, goal, attempt_of(in_time(goal, model) or model))
            if not verdict.met:
                raise StudioError(f"It misses the goal ({verdict.detail}).")


def check_solutions(lesson: Lesson) -> None:
    for index in lesson.goals:
        check_solution(lesson, index)
