"""The command line's grammar. It imports nothing heavy, so that the main help is instant."""

import argparse
import glob
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from mlpstudio import __version__
from mlpstudio.errors import StudioError

# Each is a module of this package, with `add_options(parser)` and `run(options)`.
COMMANDS = {
    "train": "train a network and report how well it does",
    "inspect": "show how a table is understood",
    "predict": "answer for every row of a table, as CSV",
    "score": "measure a network on rows whose right answers are known",
    "export": "write a network as ONNX, plain Python, a workbook or CSV",
    "cv": "cross-validate a design",
    "compare": "compare settings over many seeds or folds",
    "lessons": "list the built-in lessons, or check one",
    "mark": "check handed-in networks against the goals of a lesson",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StudioError(f"{message[0].upper()}{message[1:]} (see {self.prog} --help).")


def expanded(paths: Iterable[Path]) -> Iterator[Path]:
    """Shells on Windows leave * and ? to the program. Brackets are part of a name there."""
    for path in paths:
        pattern = str(path).replace("[", "[[]")
        matches = [] if path.exists() else sorted(glob.glob(pattern))  # noqa: PTH207
        yield from map(Path, matches or [str(path)])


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
    return Parser(prog=f"mlp-studio {command}", description=f"{about[0].upper()}{about[1:]}.")
