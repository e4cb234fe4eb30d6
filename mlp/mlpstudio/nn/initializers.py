"""How weights and biases start."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.setting import setting
from mlpstudio.spec import Spec

Kind = Literal["auto", "he", "xavier", "uniform", "normal", "constant", "zeros"]


def _detail(kind: Kind, default: float, title: str, help: str, **details: Any) -> Any:
    """A number that only one kind of initializer heeds."""
    usual = {"ge": -1e6, "le": 1e6, "step": 0.1, "compare": False}
    return setting(
        default, title, help, only_if=lambda start: start.kind == kind, **usual | details
    )


class Initializer(Spec):
    """`"auto"` is He for the ReLU family and Xavier for the rest. A kind alone may be a string."""

    kind: Kind = setting(
        "auto",
        "Initializer",
        "How the values start.",
        compare=("he", "xavier", "uniform", "normal"),
        choices={
            "auto": (
                "Fit the activation",
                "He for the ReLU family, else Xavier; adjusted for normalisation and skips.",
            ),
            "he": ("He", "Normal, with deviation √(2 / inputs)."),
            "xavier": ("Xavier", "Uniform within ±√(6 / (inputs + units))."),
            "uniform": ("Uniform", "Evenly spread between two bounds."),
            "normal": ("Normal", "A bell curve around 0, with the deviation you give."),
            "constant": ("Constant", "The same value everywhere."),
            "zeros": ("Zeros", "All 0."),
        },
    )
    low: float = _detail("uniform", -1.0, "From", "The lowest of uniform starting values.")
    high: float = _detail("uniform", 1.0, "To", "The highest of uniform starting values.")
    deviation: float = _detail(
        "normal",
        0.1,
        "Deviation",
        "The standard deviation of normal starting values.",
        ge=0,
        span=(0.01, 1),
        log=True,
    )
    value: float = _detail("constant", 0.1, "Value", "The constant starting value.")

    @model_validator(mode="before")
    @classmethod
    def _from_kind(cls, values: object) -> object:
        return {"kind": values} if isinstance(values, str) else values

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        if self.low > self.high:
            raise SettingError("initializer", f"low ({self.low:g}) is above high ({self.high:g})")
        return self

    def fill(
        self, values: Array, inputs: int, units: int, auto: str, random: np.random.Generator
    ) -> None:
        match auto if self.kind == "auto" else self.kind:
            case "he":
                values[:] = random.normal(0, np.sqrt(2 / inputs), values.shape)
            case "xavier":
                bound = np.sqrt(6 / (inputs + units))
                values[:] = random.uniform(-bound, bound, values.shape)
            case "uniform":
                values[:] = random.uniform(self.low, self.high, values.shape)
            case "normal":
                values[:] = random.normal(0, self.deviation, values.shape)
            case "constant":
                values[:] = self.value
            case _:
                values[:] = 0
