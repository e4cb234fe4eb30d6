"""The command line's grammar. It imports nothing heavy, so that help and mistakes are instant."""

import argparse
from pathlib import Path
from typing import NoReturn

from mlpstudio import __version__
from mlpstudio.errors import StudioError

COMMANDS = {"train": "train a network and report how well it does"}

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
    "--rows": ("data.rows", int, "of generated data"),
    "--noise": ("data.noise", float, "of generated data"),
    "--classes": ("data.classes", int, "of blobs, circles or spiral"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StudioError(f"{message[0].upper()}{message[1:]} (see {self.prog} --help).")


def window_parser() -> Parser:
    commands = "\n".join(f"  {name:10}{about}" for name, about in COMMANDS.items())
    parser = Parser(
        prog="mlp-studio",
        usage="mlp-studio [FILE]\n       mlp-studio COMMAND ...",
        description="Build a multi-layer perceptron and watch it learn.\n"
        "With no command, the window opens.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a file to open")
    parser.add_argument("--version", action="version", version=f"mlp-studio {__version__}")
    return parser


def command_parser(command: str) -> Parser:
    about = COMMANDS[command]
    parser = Parser(prog=f"mlp-studio {command}", description=f"{about.capitalize()}.")
    parser.add_argument(
        "data",
        metavar="DATA",
        help="built-in data (xor, spiral, iris, digits, ...) or a .mlp file to continue",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.mlp", help="save the network")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--summary", action="store_true", help="also print first and last weights")
    _add_design_options(parser)
    return parser


def _add_design_options(parser: Parser) -> None:
    group = parser.add_argument_group("settings (each data set brings its own starting values)")
    group.add_argument("--target", help="the column to predict: a name, or a number from 1")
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
