"""Contents, with their companions, as one JSON document and named arrays; and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.files import timeline_parts
from mlpstudio.files.contents import Attachment, Contents, Manifest, SideRun
from mlpstudio.files.migration import upgrade_run
from mlpstudio.files.stacked import Arrays, Stacked
from mlpstudio.spec import Spec
from mlpstudio.training.settings import TrainingSettings

MAX_SIDE_RUNS = 100
NUMERIC_KINDS = "fiub"


class _SideRun(Spec):
    kind: Literal["abandoned", "pinned"]
    name: str
    manifest: dict[str, Any]


class _Attachment(Spec):
    values: Any
    arrays: tuple[str, ...]  # their names; the members are numbered, so any name is safe


class _Companions(Spec):
    side_runs: tuple[_SideRun, ...] = Field(default=(), max_length=MAX_SIDE_RUNS)
    attachments: dict[str, _Attachment] = Field(default_factory=dict)
    same_as: dict[str, str] = Field(default_factory=dict)  # arrays stored under another name


def pack(contents: Contents) -> tuple[dict[str, Any], Arrays]:
    if len(contents.side_runs) > MAX_SIDE_RUNS:
        raise StudioError(f"A network file holds at most {MAX_SIDE_RUNS} other runs.")
    document, arrays = _pack_run(contents)
    holders = {part: [part] for part in arrays}
    side_runs, attachments, same_as = [], {}, {}
    for number, (kind, name, side) in enumerate(contents.side_runs):
        manifest, own = _pack_run(side)
        side_runs.append(_SideRun.checked({"kind": kind, "name": name, "manifest": manifest}))
        for part, array in own.items():
            member, earlier = f"runs/{number}/{part}", holders.setdefault(part, [])
            if twin := next((one for one in earlier if _equal(arrays[one], array)), None):
                same_as[member] = twin
            else:
                arrays[member] = array
                earlier.append(member)
    for number, (name, attachment) in enumerate(contents.attachments.items()):
        attachments[name] = _Attachment(values=attachment.values, arrays=tuple(attachment.arrays))
        for place, (label, values) in enumerate(attachment.arrays.items()):
            array = arrays[f"attachments/{number}/{place}"] = np.asarray(values)
            if array.dtype.kind not in NUMERIC_KINDS:
                raise StudioError(f"The array {label!r} of {name!r} does not hold numbers.")
    companions = _Companions(side_runs=tuple(side_runs), attachments=attachments, same_as=same_as)
    return document | {"companions": companions.model_dump()}, arrays


def unpack(document: Mapping[str, Any], stored: Mapping[str, Array]) -> Contents:
    document = dict(document)
    companions = _Companions.checked(document.pop("companions", {}))
    arrays = {**stored, **{name: stored[twin] for name, twin in companions.same_as.items()}}
    side_runs = tuple(
        SideRun(side.kind, side.name, _unpack_run(side.manifest, arrays, f"runs/{number}/"))
        for number, side in enumerate(companions.side_runs)
    )
    attachments = {
        name: Attachment(
            one.values,
            {label: arrays[f"attachments/{number}/{at}"] for at, label in enumerate(one.arrays)},
        )
        for number, (name, one) in enumerate(companions.attachments.items())
    }
    return replace(_unpack_run(document, arrays, ""), side_runs=side_runs, attachments=attachments)


def _pack_run(contents: Contents) -> tuple[dict[str, Any], Arrays]:
    contents.check()
    settings, arrays = timeline_parts.pack(contents.timeline)
    document = contents.manifest.model_dump(mode="json")
    Manifest.checked(document)  # as it will be on opening
    document["timeline_settings"] = [one.model_dump(mode="json") for one in settings]
    return document, {**contents.arrays, **arrays}


def _unpack_run(document: Mapping[str, Any], arrays: Mapping[str, Array], folder: str) -> Contents:
    document = dict(document)
    own = {name.removeprefix(folder): arrays[name] for name in arrays if name.startswith(folder)}
    if document["version"] == 1:
        upgrade_run(document, own)
    settings = [TrainingSettings.checked(one) for one in document.pop("timeline_settings")]
    plain = {name: array for name, array in own.items() if "/" not in name}
    return Contents(Manifest.checked(document), plain, timeline_parts.unpack(settings, own))


def _equal(one: Array | Stacked, other: Array | Stacked) -> bool:
    if isinstance(one, Stacked) or isinstance(other, Stacked):
        assert isinstance(one, Stacked) and isinstance(other, Stacked)
        return len(one.pieces) == len(other.pieces) and all(map(_equal, one.pieces, other.pieces))
    return one is other or (one.dtype == other.dtype and np.array_equal(one, other, equal_nan=True))
