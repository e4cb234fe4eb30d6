"""The stages of one step of learning, and the working that belongs to each."""

from dataclasses import replace
from typing import Literal, NamedTuple

from mlpstudio.analysis.backprop.formula import Formula, Quantity, long_sum, term
from mlpstudio.analysis.row_formulas import neuron_formulas, parameter_formula
from mlpstudio.analysis.trace import RowTrace
from mlpstudio.analysis.update_formulas import Update
from mlpstudio.model import Model
from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.plots.diagram.naming import parameter_index
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.workspaces.backprop.inks import gradient_ink, signal_ink

Phase = Literal["forward", "loss", "backward", "batch", "update"]
KEYS = {
    "forward": ("sum", "activation", "dropout"),
    "loss": ("loss",),
    "backward": ("output_gradient", "slope", "delta"),
}


class Stage(NamedTuple):
    phase: Phase
    layer: int = 0  # for the loss it is the output layer; a batch and an update have none

    @property
    def of_batch(self) -> bool:
        return self.phase in ("batch", "update")

    def title(self, depth: int) -> str:
        layer = "the output" if self.layer == depth - 1 else f"layer {self.layer + 1}"
        return {
            "forward": f"Forward through {layer}",
            "loss": "The loss: how wrong is it?",
            "backward": f"Backward through {layer}",
            "batch": "The batch's mean gradient",
            "update": "The update",
        }[self.phase]


def all_stages(depth: int) -> list[Stage]:
    return [
        *(Stage("forward", layer) for layer in range(depth)),
        Stage("loss", depth - 1),
        *(Stage("backward", layer) for layer in reversed(range(depth))),
        Stage("batch"),
        Stage("update"),
    ]


def key_of(stage: Stage, model: Model) -> list[Entry]:
    """The diagram's legend."""
    colours = theme.colours
    if stage.phase == "batch":
        return [Entry("size of the mean gradient", pen(gradient_ink(), 3))]
    if stage.phase == "update":
        return [Entry("size of the change", pen(colours.training, 3))]
    if stage.phase == "backward":
        values = Entry("δ = ∂L/∂z", Marker.of(gradient_ink()))
    else:
        values = Entry("z: sum, a: output", Marker.of(signal_ink()))
    signs = ("w > 0", colours.positive), ("w < 0", colours.negative)
    weights = (Entry(sign, pen(ink, 3)) for sign, ink in signs)
    scaled = "x: scaled input" if model.dataset.classifies else "x, y: scaled"
    return [values, *weights, *[Entry(scaled)] * model.project.data.scale]


def row_working(stage: Stage, trace: RowTrace, part: Part) -> list[Formula]:
    own = neuron_formulas(trace, part.layer, part.unit)
    formulas = [each for each in own if each.key in KEYS[stage.phase]]
    if stage.phase == "backward":
        last = parameter_formula(trace, parameter_index(trace.network, part))
        formulas.append(replace(last, title=f"Gradient of the {part.kind}"))
    if stage.phase == "loss" and len(trace.losses) > 1:
        total = long_sum(
            "total",
            "Over all outputs",
            Quantity("L", trace.loss),
            trace.losses,
            lambda unit: term(Quantity("L", float(trace.losses[unit]), None, (unit + 1,))),
        )
        formulas.append(total)
    return formulas


def batch_working(stage: Stage, update: Update) -> list[Formula]:
    averaging = stage.phase == "batch"
    return [each for each in update.formulas if (each.key in ("mean", "penalty")) == averaging]
