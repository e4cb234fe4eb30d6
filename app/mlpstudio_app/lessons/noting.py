"""What a tab has on show, in the terms that its `set_up` takes back."""

from collections.abc import Callable
from typing import Any

from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.plots.diagram.naming import part_of
from mlpstudio_app.workspaces.backprop.tab import BackpropTab
from mlpstudio_app.workspaces.compare.tab import CompareTab
from mlpstudio_app.workspaces.landscape.map_card import ZOOMS
from mlpstudio_app.workspaces.landscape.tab import LandscapeTab

View = dict[str, Any]


def _name(part: Part) -> str:
    layer, unit = part.layer + 1, part.unit + 1
    if part.kind == "weight":
        return f"w{layer}.{part.source + 1}.{unit}"
    return f"{'b' if part.kind == 'bias' else 'h'}{layer}.{unit}"


def _backprop(tab: BackpropTab) -> View:
    if tab.stepper.checking:
        return {"view": "check"}
    part = tab.diagram.selected[0]
    return {"stage": tab.stepper.stage.phase, "row": tab.row + 1, "part": _name(part)}


def _landscape(tab: LandscapeTab) -> View:
    network = tab.frame.network
    return {
        "view": tab.map.chips.value,
        "parameters": [_name(part_of(network, index)) for index in tab.choice.chosen],
        "curves": [_name(part_of(network, index)) for index in tab.curves.kept],
        "zoom": ZOOMS[tab.map.zoom.value()],
    }


def _compare(tab: CompareTab) -> View:
    form = getattr(tab.page, "form", None)  # the pinned runs have none
    return {"mode": tab.modes.value} | (form.choices() if form else {})


_NOTERS: dict[type, Callable[[Any], View]] = {
    BackpropTab: _backprop,
    LandscapeTab: _landscape,
    CompareTab: _compare,
}


def view_on_show(tab: object) -> View:
    return _NOTERS[type(tab)](tab) if type(tab) in _NOTERS else {}
