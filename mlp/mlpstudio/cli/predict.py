"""mlp-studio predict"""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import progress_bar
from mlpstudio.cli.reading import add_reading_options, table_from, tell
from mlpstudio.data.raw_rows import read_like
from mlpstudio.errors import SettingError
from mlpstudio.files.atomic import same_file
from mlpstudio.files.network_file import load
from mlpstudio.files.predictions import AnsweredTable, check_destination, save_predictions


def add_options(parser: Parser) -> None:
    parser.add_argument("network", type=Path, metavar="FILE.mlp", help="a trained network")
    parser.add_argument("table", type=Path, metavar="TABLE", help="the rows to answer for")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="save as .csv or .xlsx")
    add_reading_options(parser)


def run(options: Namespace) -> int:
    output: Path | None = options.output
    if output:
        check_destination(output)
        if same_file(output, options.table):
            raise SettingError("output", "it would overwrite the table that is being read")
    model = load(options.network)
    table = table_from(options.table, options, partial(read_like, model.dataset.schema))
    if output:
        done = [0.0]
        with progress_bar("Writing", 1, lambda: done[-1]):
            notes = save_predictions(model, table, output, done.append)
        tell(notes)
        print(f"Saved {output}")
    else:
        answered = AnsweredTable(model, table)
        tell(answered.notes)
        answered.write_csv(sys.stdout)
    return 0
