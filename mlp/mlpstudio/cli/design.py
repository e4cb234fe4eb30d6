"""From the DATA argument and the shared options to a model."""

from argparse import SUPPRESS, BooleanOptionalAction, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from mlpstudio.cli.parser import Parser
from mlpstudio.cli.reading import (
    PICTURE_CHOICES,
    TABLE_ONLY,
    add_picture_options,
    add_plan_options,
    add_reading_options,
    table_from,
    tell,
)
from mlpstudio.data.pictures.collection import PictureOptions, Pictures
from mlpstudio.data.pictures.intake import given_pictures
from mlpstudio.data.pictures.pixel_table import Choice
from mlpstudio.data.split_choice import with_split
from mlpstudio.design import KEYWORDS, designed
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.files.network_file import is_network_file, load
from mlpstudio.intake import built_in, existing_file
from mlpstudio.model import Model
from mlpstudio.project import Project
from mlpstudio.setting import Setting
from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import Progress, ReadOptions, Table, name_key

COLUMN_CHOICES = "target", "task", "inputs", "ignore", "keep", "validation", "test"


def add_design_options(parser: Parser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="built-in data (xor, spiral, iris, mnist, ...), a table, pictures, or a .mlp file",
    )
    groups = {
        name: parser.add_argument_group(f"{name} (each data set brings its own starting values)")
        for name in Project.model_fields
    }
    for each in KEYWORDS.values():
        add = groups[each.group.partition(".")[0] or "network"].add_argument
        if each.keyword == "epochs":
            add(each.option, type=int, metavar="N", help="Train exactly this many more.")
        else:
            add(each.option, default=SUPPRESS, **_grammar(each))
    groups["data"].add_argument(
        "--validation", type=Path, metavar="TABLE", help="Rows to validate on."
    )
    groups["data"].add_argument("--test", type=Path, metavar="TABLE", help="Rows to test on.")
    add_plan_options(parser)
    add_reading_options(parser)
    add_picture_options(parser)


def _grammar(setting: Setting) -> dict[str, Any]:
    words = [*setting.options(), *filter(None, [setting.optional and setting.written(None)])]
    lead = "Or" if setting.kind in (int, float) else "Any of" if setting.kind is tuple else "One of"
    about = setting.help + f" {lead}: {', '.join(map(str, words))}." * bool(words)
    grammar: dict[str, Any] = {"help": about.replace("%", "%%")}
    if setting.kind is bool:
        return grammar | {"action": BooleanOptionalAction}
    metavar = {int: "N", float: "X", str: "NAME", tuple: "LIST"}[setting.kind]
    return grammar | {
        "metavar": {"hidden": "LIST", "split_by": "COLUMN"}.get(setting.keyword, metavar)
    }


def keywords_from(options: Namespace) -> dict[str, Any]:
    """All but `--epochs`, which counts one command's work and is no part of the design."""
    return {
        name: value
        for name, value in vars(options).items()
        if name in KEYWORDS and name != "epochs"
    }


def model_from(options: Namespace, afresh: bool = False) -> Model:
    """The model, whose notes on its data have been shown on standard error. With `afresh`, a
    network file gives only its data and design."""
    if options.epochs is not None:
        for rule in "patience", "min_change", "finish", "keep_best":
            if rule in options:
                raise SettingError(rule, "--epochs asks for an exact number, so leave one out")
        KEYWORDS["epochs"].read(options.epochs)
    path = None if built_in(options.data) else existing_file(options.data)
    keywords = keywords_from(options)
    if path and not is_network_file(path):
        columns = {name: getattr(options, name) for name in (*COLUMN_CHOICES, *PICTURE_CHOICES)}
        model = Model(table_from(path, options, partial(_read, options)), **columns, **keywords)
    else:
        for option in (*TABLE_ONLY, *PICTURE_CHOICES, "validation", "test"):
            if getattr(options, option) is not None:
                raise SettingError(option, "it applies only to a table or pictures of your own")
        model = _continued(path, keywords, afresh) if path else Model(options.data, **keywords)
        _check_target(model, options.target)
    tell(model.notes)
    return model


def _read(
    options: Namespace, path: Path, reading: ReadOptions, progress: Progress
) -> Pictures | Table:
    """Here, and not in `Model`, for the sake of the progress bar."""
    overruled = options.inputs or options.task == "regression" or "split_by" in options
    allowed = options.pictures is not False and reading == ReadOptions() and not overruled
    sizing = PictureOptions.checked(
        {"picture_size": options.picture_size, "colour": options.colour}
    )
    choice = Choice(allowed, options.target, options.ignore)
    return given_pictures(path, None, sizing, choice, progress) or read_table(
        path, reading, progress
    )


def _continued(path: Path, keywords: dict[str, Any], afresh: bool) -> Model:
    model = load(path)
    project = designed(model.project, with_split(keywords, model.dataset))
    if afresh:
        return model.restarted(project)
    if model.trainer.epoch > 0 and not project.continues(model.project):
        raise StudioError(
            f"{path.name} holds a trained network, so its layers, loss, data and seed cannot "
            "change; only the optimizer, rate, batches, penalties and stopping can."
        )
    return model.under(project)


def _check_target(model: Model, target: str | None) -> None:
    schema = model.dataset.schema
    columns = schema.origin.columns or (*schema.input_names, *schema.targets)
    names = ",".join(schema.targets)
    numbers = ",".join(str(at) for at, name in enumerate(columns, 1) if name in schema.targets)
    if target is not None and name_key(target) not in (name_key(names), numbers):
        raise SettingError("target", f"the target of {schema.name} is always {names}")
