"""Everything between a raw row and its answer, gathered once for all the exports."""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from mlpstudio.errors import StudioError
from mlpstudio.model import Model

# How the last layer's outputs become an answer, as in `Model.interpret`.
Reading = Literal["numbers", "second_class", "probabilities", "shares"]
SMALLEST_SHARE = 1e-30
# The commonest of the marks that tables may hold, where they are not a category.
MISSING_MARKS = (
    "",
    "?",
    "-",
    "NA",
    "N/A",
    "#N/A",
    "<NA>",
    "NaN",
    "NaT",
    "null",
    "None",
    "missing",
    "unknown",
)


class Column(NamedTuple):
    name: str
    kind: str
    fill: float  # for a category, an index into `categories`
    categories: tuple[str, ...]
    levels: tuple[int, ...]  # the categories that have an input of their own
    unit: str = ""

    @property
    def usual(self) -> float | str:
        """What stands in for a missing value."""
        return self.categories[int(self.fill)] if self.kind == "category" else self.fill


class Recipe:
    def __init__(self, model: Model) -> None:
        self.schema, preparation = model.dataset.schema, model.preparation
        self.network = model.active_network()
        if not np.isfinite(self.network.parameters).all():
            raise StudioError("The network has a weight that is not a finite number.")
        self.columns = [
            Column(column.name, column.kind, fill, column.categories, levels or (), column.unit)
            for column, fill, levels in zip(
                self.schema.inputs, preparation.fill, preparation.levels
            )
        ]
        self.features = preparation.describe(self.schema)
        self.input_scaling, self.target_scaling = preparation.inputs, preparation.targets
        # Through NumPy, so that labels of mixed types come out as from `Model.predict`.
        self.labels = np.array(self.schema.classes)

    @property
    def reading(self) -> Reading:
        if self.target_scaling:
            return "numbers"
        if self.network.outputs == 1:
            return "second_class"
        return "probabilities" if self.network.layers[-1].activation.key == "softmax" else "shares"

    def unit_names(self, layer: int) -> list[str]:
        """Layer 0 is the network's inputs, and the last layer's units are named for the answers."""
        if layer == 0:
            return [feature.name for feature in self.features]
        units = self.network.shape[layer]
        if layer < len(self.network.layers):
            return [f"unit {number + 1}" for number in range(units)]
        return [str(name) for name in self.schema.classes or self.schema.targets][-units:]

    @property
    def summary(self) -> str:
        """Holds none of the user's text, so it is safe in a comment."""
        shape = "-".join(map(str, self.network.shape))
        return f"A network of shape {shape} with {self.network.parameters.size:,} parameters"

    def check_size(self, limit: int, holder: str) -> None:
        if (count := self.network.parameters.size) > limit:
            raise StudioError(
                f"This network has {count:,} parameters, and {holder} holds at most {limit:,}, "
                "so export it as ONNX instead."
            )

    def check_names_differ(self) -> None:
        for names in self.schema.input_names, self.schema.targets:
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise StudioError(
                    f"{count} columns are named {name!r}, and each needs its own name."
                )
