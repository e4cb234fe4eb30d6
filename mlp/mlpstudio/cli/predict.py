"""mlp-studio predict"""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from mlpstudio.cli.output import add_output_options
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import progress_bar
from mlpstudio.cli.reading import add_reading_options, table_from, tell
from mlpstudio.data.pictures.asking import read_for
from mlpstudio.files.guard import Guard, outcome
from mlpstudio.files.network_file import load
from mlpstudio.files.predictions import AnsweredTable, check_ending, save_predictions


def add_options(parser: Parser) -> None:
    parser.add_argument("network", type=Path, metavar="FILE.mlp", help="a trained network")
    parser.add_argument("table", type=Path, metavar="TABLE", help="rows, a picture or a folder")
    add_output_options(parser, "OUT", "save as .csv or .xlsx")
    parser.add_argument(
        "--id",
        metavar="COLUMN",
        help="write only this column and the answer",
    )
    add_reading_options(parser)


def run(options: Namespace) -> int:
    output: Path | None = options.output
    model = load(options.network)
    if output:  # before a large table is read
        check_ending(output)
        Guard(model.dataset.schema, inputs=[options.table], force=options.force).check(output)
    table = table_from(options.table, options, partial(read_for, model.dataset))
    if output:
        shares, done = [0.0], outcome(output)
        with progress_bar("Writing", 1, lambda: shares[-1]):
            notes = save_predictions(
                model, table, output, shares.append, force=options.force, identifier=options.id
            )
        tell(notes)
        print(done, output)
    else:
        answered = AnsweredTable(model, table, identifier=options.id)
        tell(answered.notes)
        answered.write_csv(sys.stdout)
    return 0
