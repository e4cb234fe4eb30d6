"""mlp-studio export"""

from argparse import Namespace
from pathlib import Path

from mlpstudio.cli.output import add_output_options, check_output
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.reading import tell
from mlpstudio.files.exports import FORMATS, export
from mlpstudio.files.exports.carried_text import privacy_notes
from mlpstudio.files.guard import Guard, outcome
from mlpstudio.files.network_file import load
from mlpstudio.predictor import UNTRAINED


def add_options(parser: Parser) -> None:
    kinds = " ".join(f"{key}: {kind.about}" for key, kind in FORMATS.items())
    parser.add_argument("network", type=Path, metavar="FILE.mlp", help="a saved network")
    parser.add_argument("--to", required=True, choices=FORMATS, help=kinds)
    add_output_options(parser, "OUT", "the file to write", required=True)


def run(options: Namespace) -> int:
    model = load(options.network)
    guard = Guard(model.dataset.schema, inputs=[options.network], force=options.force)
    check_output(options, guard, FORMATS[options.to].suffix)
    done = outcome(options.output)
    export(model, options.to, options.output, force=options.force)
    tell([UNTRAINED] * model.is_untrained + privacy_notes(model, options.to))
    print(done, options.output)
    return 0
