"""A comparison as JSON values and named arrays, to travel in a network file; and back."""

import zlib
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.comparison.judge import PORTIONS
from mlpstudio.comparison.plan import Plan
from mlpstudio.comparison.runs import Outcome, RunResult
from mlpstudio.comparison.study import Comparison
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.data.split import Split
from mlpstudio.errors import StudioError
from mlpstudio.spec import Spec

FIGURES = "score", "loss", "train_score", "test_score"


class _Run(Spec):
    run: int = Field(ge=0)
    outcome: Outcome
    message: str
    epochs: int = Field(ge=0)
    points: int = Field(ge=0)  # its rows of the array "curves"


class _Saved(Spec):
    plan: Plan
    data_checksum: int
    runs: tuple[_Run, ...]
    columns: Schema | None = None  # of the arrays "x" and "y", if the rows are stored
    validation_rows: int = 0
    test_rows: int = 0


# What `pack` writes the same way each time, while results arrive.
_HEADS: WeakKeyDictionary[Comparison, dict[str, Any]] = WeakKeyDictionary()


def _checksum(dataset: Dataset) -> int:
    x, y = (np.ascontiguousarray(values, "<f8") for values in (dataset.x, dataset.y))
    return zlib.crc32(y.data, zlib.crc32(x.data))


def pack(comparison: Comparison) -> tuple[dict[str, Any], dict[str, Array]]:
    """A snapshot of the finished runs. The data is part of it only if it is the user's own
    points, which painting can change afterwards."""
    results = [comparison.results[run] for run in sorted(comparison.results)]
    runs = [
        {
            "run": one.run,
            "outcome": one.outcome,
            "message": one.message,
            "epochs": one.epochs,
            "points": len(one.curves),
        }
        for one in results
    ]
    arrays = {
        "split": comparison.rows.split.parts(),
        "folds": comparison.rows.folds.of_row,
        "figures": np.array([getattr(one, name) for one in results for name in FIGURES], float),
        "plain": np.array([[one.plain, one.train_plain] for one in results], float).ravel(),
    }
    for name in "curves", "portions", "answers":
        arrays[name] = np.concatenate([[], *(getattr(one, name).ravel() for one in results)])
    if comparison.start_parameters is not None:
        arrays["start"] = comparison.start_parameters
    dataset = comparison.rows.dataset
    paintable = comparison.plan.project.data.source is None and dataset.classifies
    if paintable and dataset.schema.is_plane:
        arrays |= {"x": dataset.x, "y": dataset.y}
        if dataset.key_codes is not None:
            arrays["split_keys"] = dataset.key_codes
    if comparison not in _HEADS:
        head = _Saved(
            plan=comparison.plan,
            data_checksum=_checksum(dataset),
            runs=(),
            columns=dataset.schema if "x" in arrays else None,
            validation_rows=dataset.validation_rows,
            test_rows=dataset.test_rows,
        )
        _HEADS[comparison] = head.model_dump(mode="json")
    return _HEADS[comparison] | {"runs": runs}, arrays


def unpack(values: object, arrays: Mapping[str, Array], dataset: Dataset) -> Comparison:
    """`dataset` must be the one compared, unless its rows are stored. Missing runs can go on."""
    try:
        saved = _Saved.checked(values)
        if saved.columns and saved.data_checksum != _checksum(dataset):
            seconds, codes = (saved.validation_rows, saved.test_rows), arrays.get("split_keys")
            dataset = Dataset(saved.columns, arrays["x"], arrays["y"], *seconds, codes)
        if saved.data_checksum == _checksum(dataset):
            return _restored(saved, arrays, dataset)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StudioError("The saved comparison is damaged.") from error
    raise StudioError("The saved comparison was made on other data.")


def _restored(saved: _Saved, arrays: Mapping[str, Array], dataset: Dataset) -> Comparison:
    plan, split = saved.plan, Split.from_parts(arrays["split"])
    _require(sum(map(len, split)) == arrays["split"].size == len(dataset) and len(split.train))
    comparison = Comparison(plan, dataset, split, arrays.get("start"))
    # Taken from the file, because another NumPy may shuffle the same seed differently.
    fold_of = comparison.rows.folds.of_row
    _require(np.array_equal(np.sort(arrays["folds"]), np.sort(fold_of)))
    fold_of[:] = arrays["folds"]
    unread = {
        name: arrays[name].astype(float) for name in ("figures", "curves", "portions", "answers")
    }
    # Without that array, the scores themselves are the plain ones.
    scores = unread["figures"].reshape(-1, len(FIGURES))[:, [0, 2]].ravel()
    unread["plain"] = arrays.get("plain", scores).astype(float)

    def take(name: str, *shape: int) -> Array:
        taken, unread[name] = np.split(unread[name], [int(np.prod(shape))])
        return taken.reshape(shape)

    width = len(dataset.schema.classes or dataset.schema.targets)
    for one in saved.runs:
        scored, fold = one.outcome not in ("diverged", "failed"), plan.place(one.run).fold
        _require(one.run not in comparison.results and (one.points or not scored))
        pools, splits = scored and comparison.pools_run(one.run), scored and fold is None
        rows = len(comparison.rows.judging(fold)) if pools or splits else 0
        score, loss, train_score, test_score = take("figures", len(FIGURES)).tolist()
        plain, train_plain = take("plain", 2).tolist()
        comparison.keep(
            RunResult(
                *(one.run, one.outcome, one.message, one.epochs),
                *(score, loss, train_score, test_score),
                *(plain, train_plain),
                curves=take("curves", one.points, 5),
                portions=take("portions", min(rows, PORTIONS) if splits else 0),
                answers=take("answers", *((rows, width) if pools else (0, 0))),
            )
        )
    _require(not any(rest.size for rest in unread.values()))
    return comparison


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit each other")
