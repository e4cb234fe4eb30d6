"""From the DATA argument and the shared options to a model."""

from argparse import Namespace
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
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.files.network_file import is_network_file, load
from mlpstudio.model import Model, existing_file
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.presets import USUAL_START, revise, starting_project
from mlpstudio.project import Project
from mlpstudio.tables.table import name_key
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.stopping import Stopping

# Options that are a project setting under another name: option -> (path, type, help).
SETTINGS: dict[str, tuple[str, type, str]] = {
    "--loss": ("training.loss", str, "what training minimizes"),
    "--optimizer": ("training.optimizer", str, "the update rule; it brings its usual rate"),
    "--learning-rate": ("training.learning_rate", float, "the size of each step"),
    "--l1": ("training.l1", float, "penalty on the weights' absolute values"),
    "--l2": ("training.l2", float, "penalty on the weights' squares"),
    "--schedule": ("training.schedule", str, "constant, step or cosine"),
    "--schedule-epochs": ("training.schedule_epochs", int, "the length of a step or the cosine"),
    "--patience": ("stopping.patience", int, "stop after this many epochs without a new best"),
    "--min-change": ("stopping.min_change", float, "stop when the loss changes by less"),
    "--output-activation": ("network.output_activation", str, "of the last layer"),
    "--initializer": ("network.initializer", str, "auto, he, xavier, uniform, normal or zeros"),
    "--dtype": ("network.dtype", str, "float32 or float64"),
    "--validation-share": ("data.validation_share", float, "of the rows, from 0 to 0.9"),
    "--test-share": ("data.test_share", float, "of the rows, which no training decision sees"),
    "--rows": ("data.rows", int, "of generated data"),
    "--noise": ("data.noise", float, "of generated data"),
    "--classes": ("data.classes", int, "of blobs, circles or spiral"),
}


def add_design_options(parser: Parser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="built-in data (xor, spiral, iris, digits, ...), a table, or a .mlp file to continue",
    )
    group = parser.add_argument_group("settings (each data set brings its own starting values)")
    group.add_argument("--hidden", metavar="8,8", help="units per hidden layer; 0 for no layer")
    group.add_argument("--activation", metavar="NAME", help="of the hidden layers, such as relu")
    group.add_argument("--dropout", type=float, metavar="X", help="of the hidden layers")
    group.add_argument("--epochs", type=int, metavar="N", help="train exactly this many")
    group.add_argument("--batch-size", metavar="N", help="rows per step, or 'full'")
    group.add_argument("--seed", type=int, metavar="N", help="for data, split and weights")
    for option, (path, kind, about) in SETTINGS.items():
        metavar = {int: "N", float: "X", str: "NAME"}[kind]
        group.add_argument(option, dest=path, type=kind, metavar=metavar, help=about)
    group.add_argument("--extras", metavar="LIST", help="extra inputs: squares,product,sines")
    group.add_argument("--no-scale", action="store_true", help="leave the values unscaled")
    group.add_argument("--no-shuffle", action="store_true", help="keep the rows in order")
    group.add_argument("--validation", type=Path, metavar="TABLE", help="rows to validate on")
    add_plan_options(parser)
    add_reading_options(parser)


def model_from(options: Namespace, afresh: bool = False) -> Model:
    """The model, whose notes on its data have been shown on standard error. With `afresh`, a
    network file gives only its data and design."""
    if options.epochs is not None:
        for rule in "patience", "min_change":
            if getattr(options, f"stopping.{rule}") is not None:
                raise SettingError(rule, "--epochs asks for an exact number, so leave one out")
        Stopping.checked({"epochs": options.epochs})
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
            else Model(revised(starting_project(name), options))
        )
        _check_target(model, options.target)
    tell(model.notes)
    return model


def _from_table(path: Path, options: Namespace) -> Model:
    if options.validation and getattr(options, "data.validation_share") is not None:
        raise SettingError("validation_share", "--validation supplies those rows, so leave one out")
    table = table_from(path, options)
    plan = plan_from(table, options)
    dataset, notes = dataset_from(table, plan, options.validation)
    model = Model(revised(starting_project(dataset), options), dataset)
    model.table_notes = [*table.notes, *plan_notes(table, plan), *notes]
    return model


def _continued(path: Path, options: Namespace, afresh: bool) -> Model:
    model = load(path)
    project = revised(model.project, options)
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


def revised(project: Project, options: Namespace) -> Project:
    given = vars(options)
    changes = {path: given[path] for path, _, _ in SETTINGS.values() if given[path] is not None}
    adjustable = SOURCES[project.data.source].adjustable if project.data.source else {}
    for setting in "rows", "noise", "classes":
        if f"data.{setting}" in changes and setting not in adjustable:
            raise SettingError(setting, "it cannot be set for this data")
    optimizer = OPTIMIZERS[changes.get("training.optimizer", project.training.optimizer)]
    if optimizer.usual_rate != OPTIMIZERS[project.training.optimizer].usual_rate:
        changes.setdefault("training.learning_rate", optimizer.usual_rate)
    if options.batch_size is not None:
        full = options.batch_size.lower() in ("full", "all", "none")
        changes["training.batch_size"] = None if full else options.batch_size
    if options.seed is not None:
        changes["data.seed"] = changes["network.seed"] = options.seed
    if options.extras is not None:
        changes["data.extras"] = options.extras.split(",")
    if options.no_scale:
        changes["data.scale"] = False
    if options.no_shuffle:
        changes["training.shuffle"] = False
    changes["network.hidden"] = _hidden_layers(project, options)
    return revise(project, changes)


def _hidden_layers(project: Project, options: Namespace) -> list[dict[str, Any]]:
    layers = [layer.model_dump() for layer in project.network.hidden]
    if options.hidden is not None:
        sizes = [] if options.hidden.lower() in ("0", "", "none") else options.hidden.split(",")
        like = layers or [{"activation": USUAL_START["activation"]}]
        if sizes != [str(layer["units"]) for layer in layers]:
            # Dropout that suits the starting layers would cripple narrow ones.
            like = [layer | {"dropout": 0.0} for layer in like]
        layers = [like[min(at, len(like) - 1)] | {"units": size} for at, size in enumerate(sizes)]
    if options.activation is not None:
        activation = ACTIVATIONS.known(options.activation)
        layers = [layer | {"activation": activation} for layer in layers]
    if options.dropout is not None:
        layers = [layer | {"dropout": options.dropout} for layer in layers]
    return layers
