"""Everything between a raw row and its answer, gathered once for all the exports."""

from collections import Counter
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from mlpstudio.data.cells import ColumnReader, reader_for
from mlpstudio.data.readers import UNSEEN, CategoryReader
from mlpstudio.errors import StudioError
from mlpstudio.model import Model

# How the last layer's outputs become an answer, as in `Model.interpret`.
Reading = Literal["numbers", "second_class", "probabilities", "shares"]
SMALLEST_SHARE = 1e-30


class ExportedColumn(NamedTuple):
    """A column of the raw row, without the names of its pooled categories."""

    name: str
    kind: str
    unit: str
    reader: ColumnReader
    fill: float  # for a category, its code
    inputs: int  # how many of the categories, from the first, have an input of their own

    @classmethod
    def of(cls, model: Model, index: int) -> "ExportedColumn":
        schema, levels = model.dataset.schema, model.preparation.levels[index] or ()
        column, fill = schema.inputs[index], model.preparation.fill[index]
        reader = reader_for(column, schema.origin, model.training_ranges[index].tolist())
        if isinstance(reader, CategoryReader):
            kept = replace(reader, codes={column.categories[code]: code for code in levels})
            # A pooled "RED" or "NA" would pass for the kept "red", or for a gap, and tells nothing.
            twins = {name: code for name, code in reader.codes.items() if kept.read(name) != UNSEEN}
            reader = replace(reader, codes=kept.codes | twins)
        return cls(column.name, column.kind, column.unit, reader, fill, len(levels))

    @property
    def codes(self) -> dict[str, int]:
        return self.reader.codes if isinstance(self.reader, CategoryReader) else {}

    @property
    def usual(self) -> float | str:
        """What stands in for a missing value. A pooled category has no name."""
        if self.kind != "category":
            return self.fill
        return next((name for name, code in self.codes.items() if code == self.fill), "")


class Recipe:
    def __init__(self, model: Model) -> None:
        self.schema, preparation = model.dataset.schema, model.preparation
        self.network = model.active_network()
        # A committee's members, which all have that shape. The mean of their outputs answers.
        self.networks = model.committee.networks(self.network)
        self.is_committee = len(self.networks) > 1
        if not all(np.isfinite(each.parameters).all() for each in self.networks):
            raise StudioError("The network has a weight that is not a finite number.")
        self.columns = [ExportedColumn.of(model, at) for at in range(len(self.schema.inputs))]
        self.features, self.blocks = preparation.describe(self.schema), preparation.blocks
        self.input_scaling, self.target_scaling = preparation.inputs, preparation.targets
        # Through NumPy, so that labels of mixed types come out as from `Model.predict`.
        self.labels = np.array(self.schema.classes)
        # None where the answer is simply the likeliest class.
        plain = not self.schema.classes or model.decision.is_likeliest
        self.cutoffs = None if plain else model.decision.cutoffs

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
        what = f"committee of {len(self.networks)} networks" if self.is_committee else "network"
        return f"A {what} of shape {shape} with {self.parameter_count:,} parameters"

    @property
    def parameter_count(self) -> int:
        return sum(each.parameters.size for each in self.networks)

    def check_size(self, limit: int, holder: str) -> None:
        if (count := self.parameter_count) > limit:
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
