"""Runs one command line, and turns every refusal into one sentence and an exit status."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from mlpstudio.cli.parser import COMMANDS, command_parser, window_parser
from mlpstudio.errors import SettingError, StudioError

_OPTION_OF = {"units": "hidden", "layers": "hidden"}


def run(arguments: Sequence[str], open_window: Callable[[Path | None], int]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows defaults to a code page
    try:
        if arguments and arguments[0] in COMMANDS:
            command = import_module(f"mlpstudio.cli.{arguments[0]}")
            parser = command_parser(arguments[0])
            command.add_options(parser)
            status: int = command.run(parser.parse_args(arguments[1:]))
            sys.stdout.flush()
            return status
        return open_window(_file_to_open(arguments))
    except SettingError as error:
        option = _OPTION_OF.get(error.setting, error.setting).replace("_", "-")
        return _fail(f"Invalid --{option}: {error.problem}.")
    except StudioError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory for this job.")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `mlp-studio ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _file_to_open(arguments: Sequence[str]) -> Path | None:
    options, others = window_parser().parse_known_args(arguments)
    file: Path | None = options.file
    if file is not None and not file.exists():
        raise StudioError(f"There is no file or command {str(file)!r} (see mlp-studio --help).")
    if others:
        window_parser().error(f"unrecognized arguments: {' '.join(others)}")
    return file


def _fail(message: str) -> int:
    print(message, file=sys.stderr)
    return 2
