"""The layers, and how their weights start."""

from mlpstudio.lessons.controls import HIDDEN, LAYERS, named_by
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio.project import SETTINGS
from mlpstudio_app.designer.controls import options_of
from mlpstudio_app.designer.form import Offer, Section
from mlpstudio_app.designer.layer_stack import LayerStack
from mlpstudio_app.designer.pictures import activation_options
from mlpstudio_app.designer.typed_weights import add_frozen, add_typed_weights
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import zoom_fixed_sizes
from mlpstudio_app.widgets.controls import Option

BIAS_KINDS = "uniform", "normal", "constant", "zeros"


def _outputs(model: Model) -> list[Option]:
    return [
        option._replace(enabled=option.value != "softmax" or model.dataset.classifies)
        for option in activation_options(theme.colours)
    ]


def _bias_kinds(model: Model) -> list[Option]:
    kinds = *BIAS_KINDS, model.project.network.bias_initializer.kind
    return [
        each
        for each in options_of(SETTINGS["network.bias_initializer.kind"])
        if each.value in kinds
    ]


class NetworkSection(Section):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Network")
        self.stack = LayerStack()
        self.stack.edited.connect(lambda text, layers: self.change("network.hidden", text, layers))
        self.stack.unfinished.connect(self._show_more_layers)
        self.add(self.stack, "network.hidden")
        self.setting("network.output_activation", offer=_outputs)
        add_typed_weights(self)
        add_frozen(self)
        self.fold_the_rest()
        self._add_initializer("network.initializer")
        self._add_initializer("network.bias_initializer", _bias_kinds)
        self.setting("network.seed")
        self.setting("network.dtype")
        self.on_refresh(self._show_layers)
        theme.changed.connect(self.refresh)

    def _add_initializer(self, group: str, offer: Offer | None = None) -> None:
        self.setting(f"{group}.kind", offer=offer)
        for each in SETTINGS.values():
            if each.group == group and each.detail_of:
                self.setting(each.path, detail=True)

    def _show_layers(self, model: Model) -> None:
        details = named_by([HIDDEN]) - {LAYERS, f"{HIDDEN}.units", f"{HIDDEN}.activation"}
        self.stack.show_layers(model, self.unfolded or any(map(self.points_at, details)))
        self._restrict_layers()
        self.captions["network.output_activation"].setText(counted(model.network.outputs, "output"))
        self.summary.setText(counted(model.network.parameters.size, "parameter"))

    def _show_more_layers(self) -> None:
        self._show_layers(self.document.model)
        if theme.zoom != 1:
            zoom_fixed_sizes(self.stack)

    def _restrict_layers(self) -> None:
        shown = self.restriction and self.restriction.shown
        self.stack.restrict(
            None if shown is None else {each.removeprefix(f"{HIDDEN}.") for each in shown}
        )
        for field, control in self.stack.controls():
            name = f"{HIDDEN}.{field}"
            control.setEnabled(self.allows(name))
            self.ring(
                control, self.points_at(name) and (name != LAYERS or control is self.stack.add)
            )
