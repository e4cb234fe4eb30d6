"""Which weight or bias the formulas are about."""

import numpy as np

from mlpstudio.analysis.parts import Part
from mlpstudio.analysis.trace import RowTrace
from mlpstudio_app.plots.diagram.layout import MAX_TILES
from mlpstudio_app.workspaces.backprop.stages import Stage


class Focus:
    """Each layer remembers the user's choice. Where there is none, the weight with the most to
    learn from the row is taken, so that a dead unit's zeros are never the first thing shown."""

    def __init__(self) -> None:
        self._chosen: dict[int, Part] = {}
        self._suggested: dict[int, Part] = {}
        self._latest_layer = 0

    def choose(self, part: Part, trace: RowTrace) -> None:
        """A neuron stands for its most telling weight."""
        if part.kind == "neuron":
            part = _telling_weight(trace, part.layer, part.unit)
        self._chosen[part.layer], self._latest_layer = part, part.layer

    def suggest_afresh(self) -> None:
        self._suggested.clear()

    def at(self, stage: Stage, trace: RowTrace) -> Part:
        layer = self._latest_layer if stage.of_batch else stage.layer
        if layer not in self._suggested:
            last = layer == len(trace.layers) - 1
            sizes = trace.losses if last else trace.layers[layer].sum_gradient
            unit = int(np.abs(sizes[:MAX_TILES]).argmax())
            self._suggested[layer] = _telling_weight(trace, layer, unit)
        return self._chosen.get(layer) or self._suggested[layer]


def _telling_weight(trace: RowTrace, layer: int, unit: int) -> Part:
    return Part("weight", layer, unit, int(np.abs(trace.layers[layer].inputs[:MAX_TILES]).argmax()))
