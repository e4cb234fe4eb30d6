"""The options that overrule what is guessed about a table."""

import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import progress_bar
from mlpstudio.data.from_table import plan_for
from mlpstudio.errors import StudioError
from mlpstudio.tables.plan import Plan
from mlpstudio.tables.table import Progress, ReadOptions, Table

_READING = (
    *("sheet", "encoding", "separator", "decimal"),
    *("skip_rows", "skip_footer", "header", "day_first", "year_first", "earliest_year"),
)
TABLE_ONLY = (*_READING, "kind", "missing_codes", "task", "inputs", "ignore", "keep")
PICTURE_CHOICES = "pictures", "picture_size", "colour"
Read = TypeVar("Read")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def add_reading_options(parser: Parser) -> None:
    add = parser.add_argument_group("reading a table (guessed unless given)").add_argument
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", metavar="C", help="one character, 'tab' or 'space'")
    add("--decimal", metavar="C", help="the decimal mark: . or ,")
    add("--skip-rows", type=int, metavar="N", help="rows above the header")
    add("--skip-footer", type=int, metavar="N", help="rows below the data")
    add("--header", action=BooleanOptionalAction, help="whether the first row holds names")
    add("--day-first", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")
    add("--year-first", action=BooleanOptionalAction, help="whether 24-01-02 is in 2024")
    add("--earliest-year", type=int, metavar="YEAR", help="that two digits can stand for")
    add(
        "--missing-codes",
        action="append",
        metavar="[NAME=]CODES",
        help="numbers that mean missing, with commas, or 'none'",
    )
    add("--kind", action="append", metavar="NAME=KIND", help="number, category or date")


def add_plan_options(parser: Parser) -> None:
    add = parser.add_argument_group("columns (names, or numbers from 1, with commas)").add_argument
    add("--target", metavar="COLUMNS", help="what to predict; several if they are numbers")
    add("--task", choices=("classification", "regression"), help="predict classes or numbers")
    add("--inputs", metavar="COLUMNS", help="learn from exactly these")
    add("--ignore", metavar="COLUMNS", help="leave these out")
    add("--keep", metavar="COLUMNS", help="even if they give the target away or hold wild values")


def add_picture_options(parser: Parser) -> None:
    add = parser.add_argument_group("reading pictures (guessed unless given)").add_argument
    add("--picture-size", type=int, metavar="N", help="the longer side, in pixels")
    add("--colour", action=BooleanOptionalAction, help="whether to keep red, green and blue")
    add("--pictures", action=BooleanOptionalAction, help="whether a table may hold pixels")


def table_from(
    path: Path,
    options: Namespace,
    read: Callable[[Path, ReadOptions, Progress], Read],
) -> Read:
    given = {name: getattr(options, name) for name in _READING}
    given["separator"] = _SEPARATORS.get(options.separator, options.separator)
    kinds = [pair.rpartition("=") for pair in options.kind or ()]
    if not all(name and kind in ("number", "category", "date") for name, _, kind in kinds):
        raise StudioError("Invalid --kind: it should be NAME=number, NAME=category or NAME=date.")
    given["kinds"] = {name: kind for name, _, kind in kinds}
    given["missing_codes"] = dict(map(_missing_codes, options.missing_codes or ()))
    reading = ReadOptions.checked(given)
    done = [0.0]
    with progress_bar("Reading", 1, lambda: done[-1]):
        return read(path, reading, done.append)


def _missing_codes(text: str) -> tuple[str, list[float]]:
    name, _, codes = text.rpartition("=")
    try:
        return name or "*", [] if codes == "none" else list(map(float, codes.split(",")))
    except ValueError:
        raise StudioError("Invalid --missing-codes: give numbers with commas, or none.") from None


def plan_from(table: Table, options: Namespace) -> Plan:
    return plan_for(
        table,
        options.target,
        classify=options.task and options.task == "classification",
        inputs=options.inputs,
        ignore=options.ignore,
    )


def tell(notes: Iterable[str]) -> None:
    """On standard error, so that standard output stays fit for another program."""
    for note in notes:
        print(printable(note), file=sys.stderr)


def printable(text: str) -> str:
    """A file's text with nothing in it that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)
