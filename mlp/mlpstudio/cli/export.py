"""mlp-studio export"""

from argparse import Namespace
from pathlib import Path

from mlpstudio.cli.parser import Parser
from mlpstudio.errors import SettingError
from mlpstudio.files.atomic import check_writable, same_file
from mlpstudio.files.exports import FORMATS, export
from mlpstudio.files.network_file import load


def add_options(parser: Parser) -> None:
    kinds = " ".join(f"{key}: {kind.about}" for key, kind in FORMATS.items())
    parser.add_argument("network", type=Path, metavar="FILE.mlp", help="a saved network")
    parser.add_argument("--to", required=True, choices=FORMATS, help=kinds)
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="OUT", help="the file to write"
    )


def run(options: Namespace) -> int:
    model = load(options.network)
    _check_output(options.output, options.network, FORMATS[options.to].suffix)
    export(model, options.to, options.output)
    print(f"Saved {options.output}")
    return 0


def _check_output(path: Path, network: Path, suffix: str) -> None:
    check_writable(path)
    if same_file(path, network):
        raise SettingError("output", f"it would overwrite {network}, the network being exported")
    if path.exists() and path.suffix.lower() != suffix:
        raise SettingError("output", f"it would overwrite {path}, which is not a {suffix} file")
