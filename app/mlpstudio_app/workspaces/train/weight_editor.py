"""Setting one weight or bias by hand."""

from PySide6.QtGui import QCloseEvent

from mlpstudio.analysis.parts import Part, kinds_in, parameter_index
from mlpstudio_app.plots.diagram.view import Diagram
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import Popup, column, row
from mlpstudio_app.widgets.controls import Choice, NumberBox, Option, Slider
from mlpstudio_app.widgets.text import describe, label, shortened

STEPS = 200


class WeightEditor(Popup):
    """It lists all of a neuron's parameters, so those with no edge on show can be reached too."""

    def __init__(self, diagram: Diagram, document: Document, part: Part) -> None:
        super().__init__(diagram)
        self._diagram, self._document, names = diagram, document, diagram.names
        layer, unit = part.layer, part.unit
        kinds = kinds_in(diagram.network.layers[layer])
        options = [Option(Part(kind, layer, unit), kind) for kind in kinds]
        options += (
            Option(Part("weight", layer, unit, at), f"weight from {names.neuron(layer - 1, at)}")
            for at in range(diagram.network.layers[layer].inputs)
        )
        self.which, self.box, self.slider = (
            Choice(options),
            NumberBox(-1e9, 1e9, step=0.1),
            Slider(STEPS),
        )
        describe(self.which, "Parameter", "Which of this neuron's parameters to set.")
        for control in self.box, self.slider:
            describe(control, "Value", "The new value; Undo brings back the old one.")
        self.box.setFixedWidth(120)
        self.slider.setMinimumWidth(150)
        title = label(f"Into {shortened(names.neuron(layer, unit), 30)}", "title")
        self.setLayout(column(title, self.which, row((self.slider, 1), self.box), margin=10))
        self.which.show_value(part)
        self.which.activated.connect(self._show_parameter)
        self.box.valueChanged.connect(self._set)
        self.slider.valueChanged.connect(self._slide)
        self._show_parameter()
        self.box.setFocus()
        self.box.selectAll()

    def _show_parameter(self) -> None:
        network = self._document.player.frame.network
        self._index = parameter_index(network, self.which.value)
        value = float(f"{network.parameters[self._index]:.7g}")
        self._reach = max(5.0, 2 * abs(value))
        self._show(value)
        self._diagram.select([self.which.value])

    def _show(self, value: float) -> None:
        self.box.show_value(value)
        self.slider.show_value(STEPS * (value / self._reach + 1) / 2)

    def _slide(self, step: int) -> None:
        self._set(round(self._reach * (2 * step / STEPS - 1), 2))

    def _set(self, value: float) -> None:
        self._show(value)
        self._document.set_parameter(self._index, value, self.slider.gesture)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._diagram.select([])
