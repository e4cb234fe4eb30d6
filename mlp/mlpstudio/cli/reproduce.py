"""From a run back to the `mlp-studio train` command that repeats it, or the nearest true way."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from mlpstudio.data.dataset import Schema
from mlpstudio.data.split import split_rows
from mlpstudio.design import KEYWORDS, designed, keywords_of
from mlpstudio.errors import StudioError
from mlpstudio.files.report import Reproduction
from mlpstudio.model import Model
from mlpstudio.presets import starting_project
from mlpstudio.project import SETTINGS, Project

# Text that bash, zsh, cmd and PowerShell all leave alone: by itself, and within double quotes.
BARE, QUOTABLE = re.compile(r"[\w.=+-]+(,\d+)*", re.ASCII), re.compile(r"\w[\w .,()=+-]*")
START, RESULT = "start.mlp", "again.mlp"
MAIN = "hidden", "activation", "loss", "optimizer", "learning_rate", "batch_size", "seed"
QUICK_TO_REPEAT = 3e10  # multiplications, with each batch counted as BATCH_COST more
BATCH_COST = 3e5


def reproduction(model: Model, report: Callable[[float], object] = lambda _: None) -> Reproduction:
    """For the model's latest weights. A short run is repeated, to make sure."""
    timeline, history = model.trainer.timeline, model.history
    fresh = model.restarted(model.project.edit({"training": timeline.at(0).settings}))
    changes = history.marks
    epochs = min([history.epochs, *(mark.epoch for mark in changes)])
    limit = ""
    if changes and not _same_start(fresh, model):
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
    if model.committee.others:
        steps.append(
            f"That is member 1 of the committee. To train all, put --committee "
            f"{model.committee.size} in place of --epochs {epochs}."
        )
    return Reproduction(command, not (limit or model.committee.others), steps)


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
    start = starting_project(source or dataset, project.data.autoencoder)
    keywords = _keywords(project, start)
    options = [word for each in keywords.items() for word in _option(*each)]
    if not source and schema.image_shape:
        obstacle = "The pictures are kept in the network file, at their chosen size"
    elif not source and not (schema.origin.columns and "." in schema.name):
        obstacle = "These rows were painted or pasted, so no table holds them"
    elif model.typed_start is not None:
        obstacle = "The starting weights were typed"
    elif dataset.own_rows < len(dataset):
        obstacle = "The held-out rows came from a table of their own"
    elif not _has_usual_split(model):
        obstacle = "The split follows from earlier work on these rows"
    elif lacking := _lacking(project, start, keywords):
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


def _has_usual_split(model: Model) -> bool:
    """Painting leaves old rows in their parts, and test rows avoid those that have validated."""
    usual = split_rows(model.dataset.take(np.arange(len(model.dataset))), model.project.data)
    return np.array_equal(usual.parts(), model.split.parts())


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
    if schema.origin.as_typed:
        words += ["--keep", listed(list(schema.origin.as_typed))]
    words += ["--no-header"] * (not schema.origin.header)
    for column in schema.inputs:
        digits = column.categories and all(each.isdigit() for each in column.categories)
        if digits and QUOTABLE.fullmatch(column.name):
            words += ["--kind", f"{column.name}=category"]
        if (codes := column.spelling.missing_codes) and QUOTABLE.fullmatch(column.name):
            words += ["--missing-codes", f"{column.name}={','.join(map(repr, codes))}"]
    return words


def _keywords(project: Project, start: Project) -> dict[str, Any]:
    """The main settings always, so that the command reads as a design; the rest if needed."""
    wanted = {
        name: value
        for name, value in keywords_of(project).items()
        if KEYWORDS[name].group != "stopping"
    }
    keywords = {name: wanted[name] for name in MAIN if name in wanted}
    if project.data.autoencoder:  # whose layers choose their activations by their widths
        keywords = {"autoencoder": True} | {k: v for k, v in keywords.items() if k != "activation"}
    # One keyword can move another, as the number of classes moves the output.
    with suppress(StudioError):
        while missing := dict(
            wanted.items() - keywords_of(designed(start, keywords)).items() - keywords.items()
        ):
            keywords |= {name: value for name, value in wanted.items() if name in missing}
    return keywords


def _option(name: str, value: Any) -> list[str]:
    setting = KEYWORDS[name]
    if setting.kind is bool:
        return [setting.option if value else setting.option.replace("--", "--no-")]
    text = value.replace("x", ",") if name == "hidden" else str(setting.written(value))
    return [f"{setting.option}={text}"] if text.startswith("-") else [setting.option, text]


def _lacking(project: Project, start: Project, keywords: dict[str, Any]) -> str:
    """What these keywords cannot say."""
    try:
        rebuilt = designed(start, keywords)
    except StudioError:
        return "combination of settings"
    lacking = (
        "layers that differ in kind" if each.repeated else each.name
        for each in SETTINGS.values()
        if each.group != "stopping" and each.values_in(project) != each.values_in(rebuilt)
    )
    return " and ".join(dict.fromkeys(lacking))
