"""The -o and --force options."""

import sys
from argparse import Namespace
from pathlib import Path

from mlpstudio.cli.parser import Parser
from mlpstudio.errors import ProtectedFile, SettingError
from mlpstudio.files.guard import Guard
from mlpstudio.files.network_file import is_network_file


def add_output_options(parser: Parser, metavar: str, about: str, required: bool = False) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help=about, required=required)
    parser.add_argument(
        "--force", action="store_true", help="let -o replace a file that is otherwise protected"
    )


def check_output(options: Namespace, guard: Guard, suffix: str) -> None:
    """No dialog asks here, so a file with another ending is taken for a slip of the hand."""
    path: Path = options.output
    guard.check(path)
    if path.exists() and path.suffix.lower() != suffix and not options.force:
        raise ProtectedFile(
            f"Cannot write {path}: that would overwrite what is not a {suffix} file."
        )


def check_csv_output(options: Namespace, guard: Guard) -> None:
    if options.output.suffix.lower() != ".csv":  # as when a wildcard follows -o
        raise SettingError("output", f"{options.output} is not a .csv file")
    guard.check(options.output)


def tables_named(options: Namespace) -> list[Path]:
    """So that a slip is refused before a large table is read."""
    paths = Path(options.data), options.validation, options.test
    return [path for path in paths if path and not is_network_file(path)]


def say_written(options: Namespace, text: str) -> None:
    print(text, file=sys.stderr if options.json else sys.stdout)
