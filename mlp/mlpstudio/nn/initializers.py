"""How weights and biases start."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.spec import Spec

Kind = Literal["auto", "he", "xavier", "uniform", "normal", "constant", "zeros"]
Bound = Annotated[float, Field(ge=-1e6, le=1e6)]


class Initializer(Spec):
    """`"auto"` is He for the ReLU family and Xavier for the rest. A kind alone may be a string."""

    kind: Kind = "auto"
    low: Bound = -1.0  # uniform
    high: Bound = 1.0  # uniform
    deviation: float = Field(default=0.1, ge=0, le=1e6)  # normal
    value: Bound = 0.1  # constant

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
