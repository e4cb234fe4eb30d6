"""From a run back to the `mlp-studio train` command that repeats it, or the nearest true way."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mlpstudio.cli.design import SETTINGS, add_design_options, revised
from mlpstudio.cli.parser import command_parser
from mlpstudio.data.dataset import Schema
from mlpstudio.data.source import SOURCES
from mlpstudio.data.split import stratified_split
from mlpstudio.errors import StudioError
from mlpstudio.files.report import Reproduction
from mlpstudio.model import Model
from mlpstudio.presets import starting_project
from mlpstudio.project import Project

# Text that bash, zsh, cmd and PowerShell all leave alone: by itself, and within double quotes.
BARE, QUOTABLE = re.compile(r"[\w.=+-]+(,\d+)*", re.ASCII), re.compile(r"\w[\w .,()=+-]*")
START, RESULT = "start.mlp", "again.mlp"
QUICK_TO_REPEAT = 3e10  # multiplications, with each batch counted as BATCH_COST more
BATCH_COST = 3e5


def reproduction(model: Model, report: Callable[[float], object] = lambda _: None) -> Reproduction:
    """For the model's latest weights. A short run is repeated, to make sure."""
    timeline, history = model.trainer.timeline, model.history
    fresh = model.restarted(model.project.edit({"training": timeline.at(0).settings}))
    changes = history.marks
    epochs = min([history.epochs, *(mark.epoch for mark in changes)])
    first = timeline.at(0).parameters if model.trainer.epoch else model.network.parameters
    limit = ""
    if not np.array_equal(first, fresh.network.parameters):
        epochs = history.epochs
        limit = "its starting weights were set by hand. This trains the same design from the seed"
    elif changes and not _same_start(fresh, model):
        epochs = history.epochs
        limit = "its points were changed on the way. This trains the design on the final ones"
    elif changes:
        change = f"after epoch {epochs:,} ({changes[0].text})"
        limit = f"it was changed {change}. This repeats it up to there"
    elif model.trainer.epoch != epochs or not _repeats(fresh, model, report):
        limit = "its weights did not come from plain training alone. This trains the same design"
    arguments, steps = _arguments(fresh, epochs)
    if limit:
        steps.insert(0, f"No command gives this run's weights, because {limit}.")
        steps.insert(1, "To pass on the weights themselves, use File > Save.")
        if START in arguments and fresh.project.training != model.project.training:
            back = fresh.project.training.changes_from(model.project.training)
            steps.append(f"Before saving, go back to the first settings: {back}.")
    words = ["mlp-studio", "train", *arguments, "--epochs", str(epochs), "-o", RESULT]
    command = " ".join(word if BARE.fullmatch(word) else f'"{word}"' for word in words)
    return Reproduction(command, not limit, steps)


def _same_start(fresh: Model, model: Model) -> bool:
    fresh.trainer.measure_start()
    return np.allclose(fresh.history.table[0], model.history.table[0], 1e-6, 0, equal_nan=True)


def _repeats(fresh: Model, model: Model, report: Callable[[float], object]) -> bool:
    epochs, rows = model.history.epochs, len(model.split.train)
    batches = rows / min(fresh.project.training.batch_size or rows, rows)
    if epochs * (4 * rows * model.network.cost_per_sample + batches * BATCH_COST) > QUICK_TO_REPEAT:
        return not epochs or np.array_equal(
            model.network.parameters, model.trainer.timeline.latest.parameters
        )
    fresh.train(epochs, until=lambda: report(fresh.trainer.epoch / epochs))
    return np.array_equal(fresh.network.parameters, model.network.parameters)


def _arguments(model: Model, epochs: int) -> tuple[list[str], list[str]]:
    """All but the epochs, and what to do first."""
    project, dataset = model.project, model.dataset
    source, schema = project.data.source, dataset.schema
    start = starting_project(source or dataset)
    options = list(_options(project, start))
    if not source and not _is_from_file(model):
        obstacle = "These rows were painted or pasted, so no table holds them"
    elif dataset.validation_rows:
        obstacle = "The validation rows came from a table of their own"
    elif lacking := _lacking(project, start, options):
        obstacle = f"The command line has no option for this run's {lacking}"
    elif source:
        return [source, *options], []
    else:
        name = _safe_name(schema.name)
        copy = f", as a copy named {name}" * (name != schema.name)
        return [name, *_columns(schema), *options], [
            f"Run it in the folder of {schema.name}{copy}. The table must give the same "
            f"{len(dataset):,} rows: if the preview was told another sheet, separator or kind of "
            "column, or points were painted since, add that option or start from a saved file.",
            f"{_from_saved_start('To start from a saved file')} The command is then: "
            f"mlp-studio train {START} --epochs {epochs} -o {RESULT}",
        ]
    return [START], [_from_saved_start(obstacle)]


def _from_saved_start(reason: str) -> str:
    return (
        f"{reason}: choose Train > Reset and save the untrained network as {START}. "
        "Edit > Undo brings the run back."
    )


def _is_from_file(model: Model) -> bool:
    """Painting leaves old rows in their parts, which a new split would not."""
    schema, usual = model.dataset.schema, stratified_split(model.dataset, model.project.data)
    unpainted = np.array_equal(usual.parts(), model.split.parts())
    return bool(schema.origin.columns) and "." in schema.name and unpainted


def _safe_name(name: str) -> str:
    ending = re.search(r"\.[A-Za-z0-9]+$", name)
    return name if QUOTABLE.fullmatch(name) else "table" + (ending[0] if ending else ".csv")


def _columns(schema: Schema) -> list[str]:
    columns = schema.origin.columns

    def listed(names: list[str]) -> str:
        """By number if a shell, or the option itself, could misread a name."""
        plain = all(QUOTABLE.fullmatch(name) and "," not in name for name in names)
        return ",".join(names if plain else (str(columns.index(name) + 1) for name in names))

    words = ["--target", listed(list(schema.targets))]
    words += ["--task", "classification" if schema.classes else "regression"]
    words += ["--inputs", listed(schema.input_names)]
    words += ["--no-header"] * (not schema.origin.header)
    for column in schema.inputs:
        digits = column.categories and all(each.isdigit() for each in column.categories)
        if digits and QUOTABLE.fullmatch(column.name):
            words += ["--kind", f"{column.name}=category"]
    return words


def _options(project: Project, start: Project) -> Iterator[str]:
    """The main settings always, so that the command reads as a design; the rest if unusual."""
    hidden, data = project.network.hidden, project.data
    yield from ("--hidden", ",".join(str(layer.units) for layer in hidden) or "0")
    if hidden:
        yield from ("--activation", hidden[0].activation)
        if any(layer.dropout for layer in (*hidden, *start.network.hidden)):
            yield from ("--dropout", str(hidden[0].dropout))
    always = "--loss", "--optimizer", "--learning-rate"
    adjustable = SOURCES[data.source].adjustable if data.source else {}
    for option, (path, _, _) in SETTINGS.items():
        value, name = project.at(path), option.removeprefix("--")
        idle = name in ("rows", "noise", "classes") and name not in adjustable
        unusual = value != start.at(path) or (
            name == "output-activation" and data.classes != start.data.classes
        )
        if (option in always or unusual) and not idle and not path.startswith("stopping"):
            yield from (option, str(getattr(value, "kind", value)))
    yield from ("--batch-size", str(project.training.batch_size or "full"))
    yield from ("--extras", ",".join(data.extras)) if data.extras else ()
    yield from ["--no-scale"] * (not data.scale) + ["--no-shuffle"] * (not project.training.shuffle)
    yield from ("--seed", str(project.network.seed))


def _lacking(project: Project, start: Project, options: list[str]) -> str:
    """The settings that come out differently when the real parser reads the options."""
    parser = command_parser("train")
    add_design_options(parser)
    try:
        parsed: Namespace = parser.parse_args(["data", *options])
        rebuilt = revised(start, parsed)
    except StudioError:
        return "combination of settings"
    idle = {"data.rows", "data.noise", "data.classes"}  # either they have options, or no effect
    ours, theirs = (dict(_settings(each)) for each in (project, rebuilt))
    names = {"data.seed": "separate data seed", "network.hidden": "layers that differ in kind"}
    return " and ".join(
        names.get(path, path.partition(".")[2].replace("_", " "))
        for path in ours
        if ours[path] != theirs[path] and path not in idle
    )


def _settings(project: Project) -> Iterator[tuple[str, Any]]:
    for group in "data", "network", "training":
        yield from ((f"{group}.{name}", value) for name, value in project.at(group))
