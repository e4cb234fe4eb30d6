"""From the DATA argument and the shared options to a model."""

from argparse import SUPPRESS, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from mlpstudio.cli.parser import Parser
from mlpstudio.cli.reading import (
    TABLE_ONLY,
    add_plan_options,
    add_reading_options,
    plan_from,
    table_from,
    tell,
)
from mlpstudio.data.from_table import dataset_from, plan_notes
from mlpstudio.data.source import SOURCES
from mlpstudio.design import KEYWORDS, designed
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.files.network_file import is_network_file, load
from mlpstudio.model import Model, existing_file
from mlpstudio.presets import starting_project
from mlpstudio.setting import Setting
from mlpstudio.tables.table import name_key


def add_design_options(parser: Parser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="built-in data (xor, spiral, iris, digits, ...), a table, or a .mlp file to continue",
    )
    group = parser.add_argument_group("settings (each data set brings its own starting values)")
    for each in KEYWORDS.values():
        if each.keyword == "epochs":
            group.add_argument(each.option, type=int, metavar="N", help="train exactly this many")
        else:
            group.add_argument(each.option, default=SUPPRESS, **_grammar(each))
    group.add_argument("--validation", type=Path, metavar="TABLE", help="rows to validate on")
    add_plan_options(parser)
    add_reading_options(parser)


def _grammar(setting: Setting) -> dict[str, Any]:
    words = [*setting.options(), *filter(None, [setting.optional and setting.written(None)])]
    lead = "Or" if setting.kind in (int, float) else "Any of" if setting.kind is tuple else "One of"
    about = setting.help + f" {lead}: {', '.join(map(str, words))}." * bool(words)
    grammar: dict[str, Any] = {"help": about.replace("%", "%%")}
    if setting.kind is bool:
        return grammar | {"action": BooleanOptionalAction}
    metavar = {int: "N", float: "X", str: "NAME", tuple: "LIST"}[setting.kind]
    return grammar | {"metavar": "LIST" if setting.keyword == "hidden" else metavar}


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
        for rule in "patience", "min_change":
            if rule in options:
                raise SettingError(rule, "--epochs asks for an exact number, so leave one out")
        KEYWORDS["epochs"].read(options.epochs)
    name = options.data.lower().replace("-", "_")
    path = None if name in SOURCES else existing_file(options.data)
    if path and not is_network_file(path):
        model = _from_table(path, options)
    else:
        for option in (*TABLE_ONLY, "validation"):
            if getattr(options, option) is not None:
                raise SettingError(option, "it applies only to a table")
        model = (
            _continued(path, options, afresh)
            if path
            else Model(designed(starting_project(name), keywords_from(options)))
        )
        _check_target(model, options.target)
    tell(model.notes)
    return model


def _from_table(path: Path, options: Namespace) -> Model:
    if options.validation and "validation_share" in options:
        raise SettingError("validation_share", "--validation supplies those rows, so leave one out")
    table = table_from(path, options)
    plan = plan_from(table, options)
    dataset, notes = dataset_from(table, plan, options.validation)
    model = Model(designed(starting_project(dataset), keywords_from(options)), dataset)
    model.table_notes = [*table.notes, *plan_notes(table, plan), *notes]
    return model


def _continued(path: Path, options: Namespace, afresh: bool) -> Model:
    model = load(path)
    project = designed(model.project, keywords_from(options))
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
