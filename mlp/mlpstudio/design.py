"""From keywords such as `hidden=(8, 8), optimizer="sgd"` to a project.

`Model`, the command line's options and a comparison's variants all come through here.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BeforeValidator

from mlpstudio.errors import SettingError
from mlpstudio.nn.network import MAX_LAYERS
from mlpstudio.picture_start import hourglass
from mlpstudio.presets import USUAL_START, revise
from mlpstudio.project import SETTINGS, Project
from mlpstudio.setting import declared, setting
from mlpstudio.spec import Spec
from mlpstudio.training.extras.freezing import within
from mlpstudio.training.optimizers import OPTIMIZERS

Layers = list[dict[str, Any]]
_UNITS = SETTINGS["network.hidden.units"]


def _sizes(given: object) -> str:
    """Such as "8x8" for two layers of eight, and "0" for no hidden layer."""
    parts = (
        given if isinstance(given, list | tuple | range) else re.split("[,x]", str(given).lower())
    )
    if [str(part).strip() for part in parts] in ([], [""], ["0"], ["none"]):
        return "0"
    return "x".join(str(_UNITS.read(part)) for part in parts)


class Shape(Spec):
    """Keywords that stand for several settings of the hidden layers at once."""

    hidden: Annotated[str, BeforeValidator(_sizes)] = setting(
        ...,
        "Hidden layers",
        "The units of each hidden layer, such as 8,8, or 0 for no layer.",
        compare=("0", "4", "16", "16x16"),
    )
    depth: int = setting(
        ...,
        "Depth",
        "How many hidden layers there are; added ones copy the last.",
        ge=0,
        le=MAX_LAYERS - 1,
        span=(1, 4),
        compare=(1, 2, 3),
    )


# In the order of application: layers are added before they are given a width or an activation.
KEYWORDS = {
    each.keyword: each
    for each in (*declared(Shape), *SETTINGS.values())
    if each.path != "data.source"
}


def designed(start: Project, keywords: Mapping[str, Any]) -> Project:
    """`start` as a user means it to change. Besides what `with_keywords` does, `seed` is the
    data's too, `epochs` is exact unless a rule to stop early comes with it, and other sizes do
    without the starting dropout, which would cripple narrow layers. With no hidden layer it is
    a linear model, so its inputs and target are not bent either."""
    implied: dict[str, Any] = {}
    if "seed" in keywords:
        implied["data_seed"] = KEYWORDS["seed"].read(keywords["seed"])
    if "epochs" in keywords:
        implied |= {"patience": None, "min_change": None, "finish": False, "keep_best": False}
    if not with_keywords(start, keywords).network.hidden:
        implied |= {"ramps": 0, "bound_inputs": False, "target_scale": "plain"}
    project = with_keywords(start, {**implied, **keywords})
    if "dropout" not in keywords and _UNITS.values_in(project) != _UNITS.values_in(start):
        return with_keywords(project, {"dropout": 0})
    return project


def with_keywords(project: Project, keywords: Mapping[str, Any]) -> Project:
    """A loss brings the output it needs, and an optimizer its usual rate unless one is given."""
    for name, group in keywords.items():
        if isinstance(group, Spec):  # an Initializer stands for its kind and details
            details = {f"{name}_{key}".removesuffix("_kind"): value for key, value in group}
            keywords = {**keywords, **details}
    for name in keywords.keys() - KEYWORDS.keys():
        hint = "".join(f", but there is {each}" for each in get_close_matches(name, KEYWORDS, 1))
        raise SettingError(name, f"there is no such setting{hint}")
    given = {each: each.read(keywords[name]) for name, each in KEYWORDS.items() if name in keywords}
    layers = [layer.model_dump() for layer in project.network.hidden]
    changes: dict[str, Any] = {}
    for each, value in given.items():
        if each.keyword == "hidden":
            sizes = [] if value == "0" else value.split("x")
            layers = [like | {"units": n} for like, n in zip(_stretched(layers, len(sizes)), sizes)]
            layers = hourglass(layers) if project.data.autoencoder else layers
        elif each.keyword == "depth":
            layers = _stretched(layers, value)
        elif each.repeated:
            layers = [layer | {each.field_name: value} for layer in layers]
        else:
            changes[each.path] = value
    old = OPTIMIZERS[project.training.optimizer]
    new = OPTIMIZERS[changes.get("training.optimizer", old.key)]
    if new.usual_rate != old.usual_rate:
        changes.setdefault(
            "training.learning_rate",
            usual_rate(new.key, changes.get("data.ramps", project.data.ramps)),
        )
    project = revise(project, changes | {"network.hidden": layers})
    freeze, count = changes.get("training.freeze", ()), len(project.network.hidden) + 1
    if within(freeze, count) != freeze:
        raise SettingError("freeze", f"the last layer is number {count}")
    for each in given:
        if each.group == "data" and not each.values_in(project):
            raise SettingError(each.keyword, "it cannot be set for this data")
    return project


def usual_rate(optimizer: str, ramps: int) -> float:
    """Hundreds of ramps that rise together make for a steep loss, which plain steps overshoot."""
    rule = OPTIMIZERS[optimizer]
    return rule.usual_rate / (10 if ramps and rule.steps_grow_with_gradient else 1)


def _stretched(layers: Layers, depth: int) -> Layers:
    like = layers or [{"units": 8, "activation": USUAL_START["activation"]}]
    return [like[min(at, len(like) - 1)] for at in range(depth)]


def keywords_of(project: Project) -> dict[str, Any]:
    """The keywords that have an effect on it. Where layers differ, the first one speaks."""
    keywords = {"hidden": _sizes(_UNITS.values_in(project))}
    for name, each in KEYWORDS.items():
        if each.group and each is not _UNITS and (values := each.values_in(project)):
            keywords[name] = values[0]
    return keywords
