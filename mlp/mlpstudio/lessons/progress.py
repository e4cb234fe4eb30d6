"""How far a student has come. It travels in their network file, with a network for each goal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.files.contents import Attachment
from mlpstudio.lessons.lesson import MAX_STEPS
from mlpstudio.project import Project
from mlpstudio.spec import Spec

MAX_NAME, MAX_ANSWER = 80, 10_000  # characters


class Attempt(NamedTuple):
    """All of a network that marking takes from a student. It holds no data and no scores."""

    project: Project
    weights: Array
    epoch: float


class Response(NamedTuple):
    text: str  # the number or sentences as typed, or the choice's own text
    choice: int | None = None  # from 0
    network: Attempt | None = None  # that was on show, if the number is taken from it


class _Attempt(Spec):
    step: int = Field(ge=0, lt=MAX_STEPS)
    project: Project
    epoch: float = Field(ge=0)


class _Response(Spec):
    step: int = Field(ge=0, lt=MAX_STEPS)
    text: str = Field(max_length=MAX_ANSWER)
    choice: int | None = Field(ge=0)
    network: _Attempt | None


class _Values(Spec):
    step: int | None = Field(ge=0, lt=MAX_STEPS)
    attempts: tuple[_Attempt, ...] = Field(max_length=MAX_STEPS)
    responses: tuple[_Response, ...] = Field(default=(), max_length=MAX_STEPS)
    student: str = Field(default="", max_length=MAX_NAME)
    origin: str = Field(default="", max_length=64)
    left_at: int = Field(default=0, ge=0, lt=MAX_STEPS)
    left_behind: tuple[_Attempt, ...] = Field(default=(), max_length=MAX_STEPS)


@dataclass(frozen=True)
class Progress:
    lesson: bytes  # its file, so that the student can carry on; no goal is taken from it
    step: int | None = 0  # None once the lesson is left
    attempts: Mapping[int, Attempt] = field(default_factory=dict)  # that met a goal, by step
    responses: Mapping[int, Response] = field(default_factory=dict)  # the first, by step
    student: str = ""
    origin: str = ""  # drawn at random with the first piece of work, so only copies share it
    left_at: int = 0  # the step to return to
    left_behind: Mapping[int, Attempt] = field(default_factory=dict)  # by its set-up's step

    @property
    def holds_work(self) -> bool:
        return bool(self.attempts or self.responses or self.left_behind)

    @cached_property
    def titles(self) -> tuple[str, list[str]]:
        """Of the lesson and its steps, as the student's file has them; empty if unreadable."""
        try:
            values = json.loads(self.lesson)
            return values["title"][:80] + "", [str(step["title"]) for step in values["steps"]]
        except (ValueError, LookupError, TypeError, RecursionError):
            return "", []

    def attachment(self) -> Attachment:
        arrays: dict[str, Array] = {"lesson": np.frombuffer(self.lesson, np.uint8)}

        def stored(step: int, attempt: Attempt, name: str) -> _Attempt:
            arrays[name] = attempt.weights
            return _Attempt(step=step, project=attempt.project, epoch=attempt.epoch)

        values = _Values(
            step=self.step,
            attempts=tuple(stored(step, each, str(step)) for step, each in self.attempts.items()),
            responses=tuple(
                _Response(
                    step=step,
                    text=each.text,
                    choice=each.choice,
                    network=each.network and stored(step, each.network, f"answer{step}"),
                )
                for step, each in self.responses.items()
            ),
            student=self.student,
            origin=self.origin,
            left_at=self.left_at,
            left_behind=tuple(
                stored(step, each, f"left{step}") for step, each in self.left_behind.items()
            ),
        )
        return Attachment(values.model_dump(mode="json"), arrays)

    @classmethod
    def of(cls, attachment: Attachment) -> "Progress":
        def attempt(stored: _Attempt, prefix: str = "") -> Attempt:
            weights = attachment.arrays[f"{prefix}{stored.step}"]
            return Attempt(stored.project, weights, stored.epoch)

        try:
            values = _Values.checked(attachment.values)
            return cls(
                attachment.arrays["lesson"].tobytes(),
                values.step,
                {each.step: attempt(each) for each in values.attempts},
                {
                    each.step: Response(
                        each.text,
                        each.choice,
                        attempt(each.network, "answer") if each.network else None,
                    )
                    for each in values.responses
                },
                values.student,
                values.origin,
                values.left_at,
                {each.step: attempt(each, "left") for each in values.left_behind},
            )
        except (StudioError, KeyError):
            raise StudioError("The file's record of the lesson is damaged.") from None
