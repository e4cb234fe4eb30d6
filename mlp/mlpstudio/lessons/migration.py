"""Lessons of format 1: they name a tab's buttons by their English text, hold no formulas, and
list only what differs from the starting projects of their day."""

import hashlib
from typing import Any

from mlpstudio.data.dataset import Dataset
from mlpstudio.files.migration import implied_settings
from mlpstudio.lessons.step import Step
from mlpstudio.lessons.text import without_formulas

# The built-in lessons of the first release, as its hand-ins carry them, by their SHA-256.
_RELEASED = {
    "52d66cee4c4e743553d7e2149d6df1d3": "neuron",
    "a065bbc2be4a6937b93a47c0b6b126f8": "xor",
    "db2ea3074773081888ad7d6acba0c14d": "descent",
    "0a35bee9bcaa1256fa789c13ae159f00": "backprop",
    "0779899deea57e8dcf7c0555bcfabf07": "activations",
    "098b4579c55135d8c4d09df632ebf0d9": "starting-weights",
    "3d3585837a3e01007650f1965bf95b3c": "optimizers",
    "1a1e92ee5bcb28de1cc675d30c31b3aa": "overfitting",
    "519b1af6fd7de6cbc4c2b839083e06d0": "regression",
    "1d206cdf90c026a24a87ae111e13b27e": "iris-and-digits",
}


def released_name(file: bytes) -> str | None:
    return _RELEASED.get(hashlib.sha256(file).hexdigest()[:32])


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
    "Predict": {"Values": {}, "Draw": {}},
}


def with_view(values: object) -> object:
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


def upgraded(step: Step, data: str | Dataset) -> Step:
    """Once it is checked. `data` is that of its set-up, if it has one."""
    setup, question = step.setup, step.question
    if setup:
        setup = setup.model_copy(update={"settings": implied_settings(data) | setup.settings})
    if question:
        texts = {
            name: without_formulas(getattr(question, name)) for name in ("text", "explanation")
        }
        choices = tuple(map(without_formulas, question.choices))
        question = question.model_copy(update=texts | {"choices": choices})
    texts = {name: without_formulas(getattr(step, name)) for name in ("text", "hint")}
    if data == "digits" and step.view.get("answers") == "surface":  # pictures are not sliced
        step = step.model_copy(update={"view": step.view | {"answers": "pictures"}})
    return step.model_copy(update=texts | {"setup": setup, "question": question})
