"""The stages of one step of learning, and the working that belongs to each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from mlpstudio.analysis.backprop.formula import Formula, Quantity, long_sum, term
from mlpstudio.analysis.backprop.matrices import MatrixFormula
from mlpstudio.analysis.parts import Part, parameter_index
from mlpstudio.analysis.row_formulas import neuron_formulas, parameter_formula
from mlpstudio.analysis.trace import RowTrace
from mlpstudio.model import Model
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.workspaces.backprop.inks import gradient_ink, signal_ink

Phase = Literal["forward", "loss", "backward", "batch", "update"]
Working = Formula | MatrixFormula
# A normalised layer has too many lines for one stage, so each of its sections gets its own.
Section = Literal["whole", "sums", "normalisation", "outputs"]
SECTIONS: tuple[Section, ...] = ("sums", "normalisation", "outputs")
KEYS = {
    ("forward", "sums"): ("sum",),
    ("forward", "normalisation"): ("mean_sum", "variance", "normalised"),
    ("forward", "outputs"): ("scaled", "activation", "dropout", "skip"),
    ("loss", "outputs"): ("loss", "total"),
    ("backward", "outputs"): ("passed_gradient", "output_gradient", "slope", "z_gradient"),
    ("backward", "normalisation"): ("normalised_gradient", "via_mean", "via_variance"),
    ("backward", "sums"): ("delta", "gradient"),
}


class Stage(NamedTuple):
    phase: Phase
    layer: int = 0  # for the loss it is the output layer; a batch and an update have none
    section: Section = "whole"

    @property
    def of_batch(self) -> bool:
        return self.phase in ("batch", "update")

    def shows(self, key: str) -> bool:
        if self.of_batch:
            return (key in ("mean", "penalty")) == (self.phase == "batch")
        sections = SECTIONS if self.section == "whole" else (self.section,)
        return any(key in KEYS.get((self.phase, section), ()) for section in sections)

    def title(self, depth: int) -> str:
        layer = "the output" if self.layer == depth - 1 else f"layer {self.layer + 1}"
        if self.section != "whole":
            return f"{self.phase.capitalize()}: {layer}'s {self.section}"
        return {
            "forward": f"Forward through {layer}",
            "loss": "The loss: how wrong is it?",
            "backward": f"Backward through {layer}",
            "batch": "The batch's mean gradient",
            "update": "The update",
        }[self.phase]


def all_stages(normalised: Sequence[bool]) -> list[Stage]:
    """`normalised` tells for each layer whether it is."""
    forward = [
        Stage("forward", layer, section)
        for layer, norm in enumerate(normalised)
        for section in (SECTIONS if norm else ("whole",))
    ]
    backward = [each._replace(phase="backward") for each in reversed(forward)]
    return [
        *forward,
        Stage("loss", len(normalised) - 1),
        *backward,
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
        values = Entry("δ: gradient of the sum", Marker.of(gradient_ink()))
    else:
        letters = "z: sum" if stage.section == "whole" else "s: sum, z: after the norm"
        values = Entry(f"{letters}, a: output", Marker.of(signal_ink()))
    signs = ("w > 0", colours.positive), ("w < 0", colours.negative)
    weights = (Entry(sign, pen(ink, 3)) for sign, ink in signs)
    scaled = "x: scaled input" if model.dataset.classifies else "x, y: scaled"
    return [values, *weights, *[Entry(scaled)] * model.project.data.scale]


def row_working(trace: RowTrace, part: Part) -> list[Formula]:
    """The lines of all the stages."""
    last = parameter_formula(trace, parameter_index(trace.network, part))
    formulas = neuron_formulas(trace, part.layer, part.unit)
    formulas.append(replace(last, title=f"{part.kind.capitalize()} gradient"))
    if len(trace.losses) > 1:
        total = long_sum(
            "total",
            "Over all outputs",
            Quantity("L", trace.loss),
            trace.losses,
            lambda unit: term(Quantity("L", float(trace.losses[unit]), None, (unit + 1,))),
        )
        formulas.append(total)
    return formulas
