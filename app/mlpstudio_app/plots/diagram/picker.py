"""Any parameter by list, whether or not its edge is on show."""

from itertools import count

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.parts import Part, kinds_in
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.text import describe


class ParameterPicker(QWidget):
    """Two lists, a neuron and then one of its parameters, since one list of all would be vast."""

    picked = Signal(object)  # a Part

    def __init__(self, name: str) -> None:
        super().__init__()
        self.neuron, self.parameter = Choice(), Choice()
        describe(self.neuron, f"{name}: neuron", "The neuron that the weight or bias belongs to.")
        describe(self.parameter, f"{name}: parameter", "One of that neuron's weights, or its bias.")
        self.setLayout(row((self.neuron, 2), (self.parameter, 3), spacing=4))
        self.neuron.activated.connect(self._pick_neuron)
        self.parameter.activated.connect(self._pick_parameter)

    def offer(self, network: Network, names: Names) -> None:
        """Follow this with `show_part`."""
        self._shape, self._names = network.shape, names
        self._kinds = [kinds_in(layer) for layer in network.layers]
        self._part: Part | None = None
        self.neuron.offer(
            Option((layer, unit), names.short.neuron(layer, unit))
            for layer, units in enumerate(self._shape[1:])
            for unit in range(units)
        )

    def show_part(self, part: Part) -> None:
        if self._part is None or self._part.layer != part.layer:
            whole, short = (each.feeding(part.layer) for each in (self._names, self._names.short))
            weights = map(_weight_from, count(), whole, short)
            own = (Option((kind, 0), kind) for kind in self._kinds[part.layer])
            self.parameter.offer([*own, *weights])
        if part != self._part:
            self._part = part
            self.neuron.show_value((part.layer, part.unit))
            self.parameter.show_value((part.kind, part.source))

    def _pick_neuron(self) -> None:
        (layer, unit), (kind, source) = self.neuron.value, self.parameter.value
        if kind != "weight" and kind not in self._kinds[layer]:
            kind = self._kinds[layer][0]
        self.picked.emit(Part(kind, layer, unit, min(source, self._shape[layer] - 1)))

    def _pick_parameter(self) -> None:
        (layer, unit), (kind, source) = self.neuron.value, self.parameter.value
        self.picked.emit(Part(kind, layer, unit, source))


def _weight_from(unit: int, whole: str, short: str) -> Option:
    title = f"weight from {short}" if len(short) <= 12 else f"from {short}"
    return Option(("weight", unit), title, whole * (whole != short))
