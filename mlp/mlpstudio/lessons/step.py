"""One step of a lesson: what it says, sets up and asks."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from mlpstudio.lessons.controls import WEIGHTS, ControlName
from mlpstudio.lessons.goal import MAX_EPOCHS, Goal
from mlpstudio.lessons.question import Question
from mlpstudio.lessons.text import Line, Text, Title
from mlpstudio.spec import Spec

MAX_PARAMETERS = 200_000
EVERYTHING = "data", "network", "training", "stopping", "decision", WEIGHTS

Weights = Annotated[
    tuple[Annotated[float, Field(ge=-1e30, le=1e30)], ...], Field(max_length=MAX_PARAMETERS)
]
Controls = Annotated[tuple[ControlName, ...], Field(max_length=100)]
Settings = dict[Annotated[str, Field(pattern=r"^[a-z0-9_.]{1,60}$")], Any]  # as in Project.edit
Tab = Literal["Train", "Data", "Evaluate", "Backprop", "Landscape", "Layers", "Compare", "Predict"]


class Setup(Spec):
    """It lasts until the next step that has one."""

    data: Line  # the name of a built-in data set, or of one of the lesson's tables
    settings: Settings = Field(default_factory=dict)
    weights: Weights | None = None  # to start from, in place of random ones
    unlocked: Controls = EVERYTHING
    by_hand: bool = False  # training is locked
    afresh: bool = False  # every change of a setting starts the run again


class Solution(Spec):
    """One way to meet the goal. Checking a lesson plays it."""

    settings: Settings = Field(default_factory=dict)
    weights: Weights | None = None
    epochs: int | None = Field(default=None, ge=0, le=MAX_EPOCHS)  # None: one press of Play


class Step(Spec):
    title: Title
    text: Text = ""
    setup: Setup | None = None  # None: carry on with the network as it is
    tab: Tab = "Train"
    view: dict[str, JsonValue] = Field(default_factory=dict)  # choices within the tab
    highlight: Controls = ()
    question: Question | None = None
    goal: Goal | None = None
    hint: Text = ""
    solution: Solution | None = None
