"""Steps of format 1, which named the buttons of a tab by their English text."""

from typing import Any


def _named(selector: str, **keys: str) -> dict[str, dict[str, Any]]:
    return {title: {selector: key} for key, title in keys.items()}


_VIEWS: dict[str, dict[str, dict[str, Any]]] = {
    "Train": _named("answers", curve="Curve", surface="Surface", pictures="Pictures", fit="Fit")
    | _named("tool", draw="Draw", spray="Spray", erase="Erase")
    | _named("answers", surface="Slice")
    | {"Paint": {"paint": True}, "Log scale": {"log": True}}
    | {"Accuracy": {"score": True}, "R²": {"score": True}},
    "Data": _named("rows", table="Table", pictures="Pictures", notes="Notes")
    | _named("chart", histogram="Histogram", line="By row", dots="Dots"),
    "Evaluate": _named("rows", validation="Validation", train="Training", test="Test")
    | _named("answers", network="Network", linear="Linear", trivial="Trivial"),
    "Backprop": _named("stage", forward="Forward", loss="Loss", backward="Backward")
    | _named("stage", batch="Batch", update="Update")
    | _named("view", plot="Plot", table="Table", check="Gradient check"),
    "Landscape": _named("view", parameters="Two parameters", run="Whole run"),
    "Layers": _named("page", space="Hidden space", weights="Weights", time="Over time")
    | {"Switch off": {"page": "switch"}, "Pictures": {}},
    "Compare": _named("mode", vary="Vary a setting", folds="Cross-validate", search="Search")
    | {"Pinned runs": {"mode": "pinned"}, "Grid": {}, "Random": {}},
    "Predict": _named("input", values="Values", draw="Draw"),
}


def upgraded_step(values: object) -> object:
    """Before it is checked, so whatever is faulty passes through, to be refused by name."""
    if not isinstance(values, dict):
        return values
    step = dict(values)
    chips, view = step.get("chips"), step.get("view", {})
    if isinstance(chips, list | tuple) and isinstance(view, dict):
        known = _VIEWS.get(str(step.get("tab", "Train")), {})
        for chip in map(str, step.pop("chips")):
            view = view | known.get(chip, {chip: True})
        step["view"] = view
    return step
