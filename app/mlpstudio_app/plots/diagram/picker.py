"""Any weight or bias by list, whether or not its edge is on show."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import Part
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
        self._part: Part | None = None
        self.neuron.offer(
            Option((layer, unit), names.neuron(layer, unit))
            for layer, units in enumerate(self._shape[1:])
            for unit in range(units)
        )

    def show_part(self, part: Part) -> None:
        if self._part is None or self._part.layer != part.layer:
            weights = (
                Option(("weight", at), f"weight from {self._names.neuron(part.layer - 1, at)}")
                for at in range(self._shape[part.layer])
            )
            self.parameter.offer([Option(("bias", 0), "bias"), *weights])
        if part != self._part:
            self._part = part
            self.neuron.show_value((part.layer, part.unit))
            self.parameter.show_value((part.kind, part.source))

    def _pick_neuron(self) -> None:
        (layer, unit), (kind, source) = self.neuron.value, self.parameter.value
        self.picked.emit(Part(kind, layer, unit, min(source, self._shape[layer] - 1)))

    def _pick_parameter(self) -> None:
        (layer, unit), (kind, source) = self.neuron.value, self.parameter.value
        self.picked.emit(Part(kind, layer, unit, source))
