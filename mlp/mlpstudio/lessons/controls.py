"""The controls that a lesson can lock or highlight, and which of them two projects differ in."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import AfterValidator

from mlpstudio.errors import SettingError
from mlpstudio.project import SETTINGS, Project

WEIGHTS = "weights"
HIDDEN = "network.hidden"
LAYERS = f"{HIDDEN}.layers"


def _titles() -> Iterator[tuple[str, str]]:
    for each in SETTINGS.values():
        if each.repeated:
            yield LAYERS, "Number of layers"
        if not each.detail_of:  # a choice's control covers its details
            yield each.path.removesuffix(".kind"), each.title
    yield WEIGHTS, "Editing weights by hand"


CONTROLS = dict(_titles())


def within(path: str, group: str) -> bool:
    return f"{path}.".startswith(f"{group}.")


def named_by(groups: Iterable[str]) -> frozenset[str]:
    """A group such as "training" or "network.hidden" stands for every control in it."""
    return frozenset(each for group in groups for each in CONTROLS if within(each, group))


def controls_at(path: str) -> frozenset[str]:
    """Those that a row of the designer holds, or else the one that it is a detail of."""
    return named_by([path]) or frozenset(each for each in CONTROLS if within(path, each))


def _known(name: str) -> str:
    if not named_by([name]):
        raise SettingError("control", f"there is no control {name[:40]!r}")
    return name


ControlName = Annotated[str, AfterValidator(_known)]


def changed_controls(before: Project, after: Project) -> list[str]:
    return [each for each in CONTROLS if each != WEIGHTS and _differs(each, before, after)]


def _differs(control: str, before: Project, after: Project) -> bool:
    if not within(control, HIDDEN):
        return bool(before.at(control) != after.at(control))
    old, new = before.network.hidden, after.network.hidden
    if control == LAYERS:
        return len(old) != len(new)
    field = control.rpartition(".")[2]
    were, are = ([getattr(layer, field) for layer in layers] for layers in (old, new))
    if len(old) == len(new):
        return were != are
    return bool(old) and not set(are) <= set(were)  # an added layer may be like any that was there
