"""From whatever a user hands to `Model` to a project and its data set."""

import os
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.from_table import ColumnSpec, Second, dataset_from, plan_for, plan_notes
from mlpstudio.data.pictures.collection import Part, PictureOptions
from mlpstudio.data.pictures.intake import given_pictures, with_held_out
from mlpstudio.data.pictures.pixel_table import Choice, pictures_in
from mlpstudio.data.pictures.reading import sized
from mlpstudio.data.source import SOURCES
from mlpstudio.data.split_choice import with_split
from mlpstudio.design import KEYWORDS, designed
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.presets import starting_project
from mlpstudio.project import Project
from mlpstudio.tables.frames import NamedValues, named_values, table_of
from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import ReadOptions, Table
from mlpstudio.tables.trouble import examined_keeping

TABLE_KEYWORDS = {
    "target",
    "task",
    "classify",
    "inputs",
    "ignore",
    "keep",
    "validation",
    "test",
    "pictures",
    *PictureOptions.model_fields,
    *ReadOptions.model_fields,
}
TASKS = {"classification": True, "regression": False}


def project_and_data(
    data: Any, y: Any, keywords: dict[str, Any]
) -> tuple[Project, Dataset, list[str]]:
    """With notes on what was guessed or left out."""
    design = {name: value for name, value in keywords.items() if name not in TABLE_KEYWORDS}
    choices = {
        name: value for name, value in keywords.items() if name not in design and value is not None
    }
    data = built_in(data) or data
    notes: list[str] = []
    if not (built_in(data) or isinstance(data, Project | Dataset)):
        for part in "validation", "test":
            if part in choices and f"{part}_share" in design:
                raise SettingError(
                    f"{part}_share", "a second table supplies those rows, so leave one out"
                )
        data, notes = dataset_of(data, y, split_by=design.get("split_by"), **choices)
        y = None
    elif choices or not isinstance(y, Dataset | None):
        raise StudioError("A target, inputs and a second table can be chosen only for a table.")
    autoencoder = KEYWORDS["autoencoder"].read(design.get("autoencoder", False))
    project = data if isinstance(data, Project) else starting_project(data, autoencoder)
    dataset = data if isinstance(data, Dataset) else y
    split: dict[str, Any] = {
        name: design.pop(name) for name in ("split", "split_by") if name in design
    }
    if design:
        project = designed(project, design)
    if dataset is None:
        maker = project.data.maker()
        if maker is None:
            raise StudioError("This project names no built-in data, so it needs a Dataset.")
        dataset = maker.make()
    if split:
        project = designed(project, with_split(split, dataset))
    return project, dataset, notes


def built_in(name: object) -> str | None:
    """The key of the built-in data that `name` spells, if any."""
    key = name.lower().replace("-", "_") if isinstance(name, str) else None
    return key if key in SOURCES else None


def existing_file(name: str | PathLike[str]) -> Path:
    if not os.path.lexists(name):  # a broken link is then named as such by whoever opens it
        raise StudioError(
            f"There is no file {str(name)!r}, and the built-in data are {', '.join(SOURCES)}."
        )
    return Path(name)


def dataset_of(
    data: Any,
    y: Any = None,
    *,
    target: ColumnSpec | None = None,
    task: Literal["classification", "regression"] | None = None,
    classify: bool | None = None,
    inputs: ColumnSpec | None = None,
    ignore: ColumnSpec | None = None,
    keep: ColumnSpec | None = None,
    validation: Any = None,
    test: Any = None,
    split_by: str | int | None = None,
    pictures: bool = True,
    picture_size: int | None = None,
    colour: bool | None = None,
    **reading: Any,
) -> tuple[Dataset, list[str]]:
    """The rows of a file, a folder, a table, a data frame or arrays. `reading` fills
    `ReadOptions`. Without `pictures`, a table of pixels is a table like any other."""
    if task is not None and task not in TASKS:
        raise SettingError("task", f"it should be classification or regression, not {task!r}")
    if y is not None and target is not None:
        raise SettingError("target", "y already holds the targets, so leave one out")
    named: NamedValues = []
    options = ReadOptions.checked(reading)
    sizing = PictureOptions.checked({"picture_size": picture_size, "colour": colour})
    classify = TASKS[task] if task else classify
    pictures &= classify is not False and inputs is None and split_by is None
    held_out: dict[Part, Any] = {"test": test, "validation": validation}
    if isinstance(data, str | PathLike | Table) and y is not None:
        raise StudioError('A table holds its own targets; name them, as in target="price".')
    if found := given_pictures(data, y, sizing, Choice(pictures and not reading, target, ignore)):
        return with_held_out(found, held_out)
    if isinstance(data, str | PathLike | Table):
        table = data if isinstance(data, Table) else read_table(existing_file(data), options)
    else:
        named, target = _with_targets(named_values(data), y, target)
        table = table_of(named, options=options)
    if found := pictures_in(table, Choice(pictures, target, ignore)):
        dataset, notes = with_held_out(sized(found, sizing), held_out)
        labels = dict(zip((column.name for column in table.columns), named)).get(found.label_name)
        return _with_labels_of(labels[1], dataset) if labels else dataset, [*table.notes, *notes]
    if sizing != PictureOptions():
        raise StudioError(f"A size and colours are for pictures, and {table.name} is a table.")
    plan = plan_for(
        table, target, classify=classify, inputs=inputs, ignore=ignore, split_by=split_by
    )
    seconds = _second(validation, "validation", named), _second(test, "test", named)
    examined = examined_keeping(table, plan, keep, inputs_chosen=inputs is not None)
    dataset, notes = dataset_from(examined.table, examined.plan, *seconds, examined.as_typed)
    if named and dataset.classifies:
        dataset = _with_labels_of(named[plan.roles.index("target")][1], dataset)
    return dataset, [*table.notes, *plan_notes(table, plan), *examined.notes(), *notes]


def _second(rows: Any, name: str, first: NamedValues) -> Second:
    """Validation or test rows, which may come as a frame or as a pair of inputs and targets."""
    if isinstance(rows, str | PathLike | Table | None):
        return rows
    if not (isinstance(rows, tuple) and len(rows) == 2):
        return table_of(named_values(rows), name)
    columns = named_values(rows[0]) + named_values(rows[1], "y")
    if len(columns) == len(first):  # arrays have only their order
        unnamed = {title for title, _ in columns} - {title for title, _ in first}
        columns = [
            (own if title in unnamed else title, values)
            for (own, _), (title, values) in zip(first, columns)
        ]
    return table_of(columns, name)


def _with_targets(named: NamedValues, y: Any, target: Any) -> tuple[NamedValues, ColumnSpec | None]:
    """All the columns, and which of them are targets. `target` may hold values, as `y` does."""
    if np.ndim(target) and named and len(target) == len(named[0][1]):
        y = target
    if y is not None:
        targets = named_values(y, "y")
        return named + targets, range(len(named) + 1, len(named) + len(targets) + 1)
    if isinstance(target, int | np.integer):
        return named, str(target)  # a label such as 0, 1, 2 comes before a number from 1
    return named, target


def _with_labels_of(given: Array, dataset: Dataset) -> Dataset:
    """Read as text, True would turn into a word and "7" into a number. Answers must equal the
    labels that the user holds."""
    labels = {
        str(label): label
        for label in dict.fromkeys(given.tolist())
        if isinstance(label, bool | str)
    }
    if not labels.keys() >= set(dataset.class_names):
        return dataset
    classes = [labels[name] for name in dataset.class_names]
    return replace(dataset, schema=dataset.schema.edit({"classes": classes}))
