"""How far a student has come. It travels in their network file, with a network for each goal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.files.contents import Attachment
from mlpstudio.lessons.lesson import MAX_STEPS
from mlpstudio.project import Project
from mlpstudio.spec import Spec


class Attempt(NamedTuple):
    """All that marking takes from a student. It holds no data and no scores."""

    project: Project
    weights: Array
    epoch: float


class _Attempt(Spec):
    step: int = Field(ge=0, lt=MAX_STEPS)
    project: Project
    epoch: float = Field(ge=0)


class _Values(Spec):
    step: int | None = Field(ge=0, lt=MAX_STEPS)
    attempts: tuple[_Attempt, ...] = Field(max_length=MAX_STEPS)


@dataclass(frozen=True)
class Progress:
    lesson: bytes  # its file, so that the student can carry on; no goal is taken from it
    step: int | None = 0  # None once the lesson is left
    attempts: Mapping[int, Attempt] = field(default_factory=dict)  # that met a goal, by step

    @property
    def title(self) -> str:
        """Of the lesson, as the student's file has it; empty if that cannot be read."""
        try:
            title = json.loads(self.lesson)["title"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return title[:80] if isinstance(title, str) else ""

    def attachment(self) -> Attachment:
        attempts = tuple(
            _Attempt(step=step, project=each.project, epoch=each.epoch)
            for step, each in self.attempts.items()
        )
        arrays = {str(step): each.weights for step, each in self.attempts.items()}
        return Attachment(
            _Values(step=self.step, attempts=attempts).model_dump(mode="json"),
            arrays | {"lesson": np.frombuffer(self.lesson, np.uint8)},
        )

    @classmethod
    def of(cls, attachment: Attachment) -> "Progress":
        try:
            values, arrays = _Values.checked(attachment.values), attachment.arrays
            attempts = {
                each.step: Attempt(each.project, arrays[str(each.step)], each.epoch)
                for each in values.attempts
            }
            return cls(arrays["lesson"].tobytes(), values.step, attempts)
        except (StudioError, KeyError):
            raise StudioError("The file's record of the lesson is damaged.") from None
