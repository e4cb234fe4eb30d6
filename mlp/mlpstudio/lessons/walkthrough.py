"""A lesson played as it is meant to go, for its worksheet and answer key."""

from collections.abc import Callable
from typing import NamedTuple

from mlpstudio.errors import StudioError
from mlpstudio.files.contents import Contents
from mlpstudio.lessons.controls import HIDDEN, changed_controls, within
from mlpstudio.lessons.goal import Goal
from mlpstudio.lessons.judging import affordable, attempt_of, in_time, solved
from mlpstudio.lessons.lesson import Lesson, Stage, blaming
from mlpstudio.lessons.question import Number, number_text
from mlpstudio.lessons.step import Solution, Step
from mlpstudio.model import Model
from mlpstudio.nn.layer_design import LayerDesign
from mlpstudio.project import SETTINGS, Project

MOST_WEIGHTS = 12


class Played(NamedTuple):
    step: Step
    before: Model  # as the student finds it
    after: Model
    number: str  # that its question asks for, with the tolerance
    goal: str
    solution: str


def played_through(
    lesson: Lesson, report: Callable[[float], object] = lambda _: None
) -> list[Played]:
    played: list[Played] = []
    for index, step in enumerate(lesson.steps):
        report(index / len(lesson.steps))
        stage = lesson.stage(index)
        before = stage.start() if step.setup else played[-1].after
        with blaming(f"Step {index + 1}"):
            after = _after(stage, step, before)
            number = step.question and step.question.number
            goal, solution = step.goal, step.solution
            played.append(
                Played(
                    step,
                    before,
                    after,
                    _number(number, after) if number else "",
                    goal.sentence(before.metric) if goal else "",
                    _solution(stage, goal, solution, after) if goal and solution else "",
                )
            )
    return played


def _after(stage: Stage, step: Step, before: Model) -> Model:
    """A step is trained unless it is about the network as it stands."""
    if step.solution:
        return solved(stage, step.solution)
    question = step.question
    as_it_stands = question and not question.waits_for_the_run
    if step.goal and not (question and question.reads_the_network):
        as_it_stands = False
    if stage.setup.by_hand or as_it_stands or before.history.stop:
        return before
    if not affordable(before, before.project.stopping.epochs):
        raise StudioError("Its run is too long to play.")
    after = Contents.of(before).model()
    after.train()
    return after


def _number(number: Number, model: Model) -> str:
    expected = number.expected(model, model.active_network())
    if expected is None:
        return ""
    margin = number.margin(expected)
    return number_text(expected) + f" ± {margin:.2g}" * bool(margin)


def _solution(stage: Stage, goal: Goal, solution: Solution, model: Model) -> str:
    project, changed = model.project, changed_controls(stage.project, model.project)
    parts = [_setting(project, control) for control in changed if not within(control, HIDDEN)]
    if any(within(control, HIDDEN) for control in changed):
        layers = [_layer(each) for each in project.network.hidden]
        alike = len(layers) > 2 and len(set(layers)) == 1
        listed = f"{len(layers)} layers of {layers[0]}" if alike else ", ".join(layers)
        parts.append(f"Hidden layers: {listed or 'none'}")
    if solution.weights and len(solution.weights) <= MOST_WEIGHTS:
        parts.append(f"Weights and biases: {', '.join(map(number_text, solution.weights))}")
    reached = in_time(goal, model) or model
    epoch, metric = attempt_of(reached).epoch, model.metric
    verdict = goal.verdict(project, reached.results(), epoch, metric)
    return f"{'; '.join(parts) or 'Train it as it is set up'}. That gives {verdict.detail}"


def _setting(project: Project, control: str) -> str:
    setting = SETTINGS.get(control) or SETTINGS[f"{control}.kind"]
    value, options = project.at(setting.path), setting.options()
    values = value if isinstance(value, tuple) else [value]
    titles = (options[each][0] if each in options else str(each) for each in values)
    return f"{setting.title}: {', '.join(titles) or 'none'}"


def _layer(design: LayerDesign) -> str:
    others = design.model_dump(exclude_defaults=True, exclude={"units", "activation"})
    extras = (name if value is True else f"{name} {value}" for name, value in others.items())
    return f"{design.units} {design.activation}" + "".join(f" ({each})" for each in extras)
