"""Runs one command line, and turns every refusal into one sentence and an exit status."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from mlpstudio.cli.parser import COMMANDS, command_parser, window_parser
from mlpstudio.cli.progress import on_stop_signal
from mlpstudio.errors import ProtectedFile, SettingError, StudioError

_OPTION_OF = {"units": "hidden", "layers": "hidden"}
# As in `mlp-studio ... | head`, the same on Windows, and a terminal that was closed.
_NO_READER = errno.EPIPE, errno.EINVAL, errno.EIO


def run(arguments: Sequence[str], open_window: Callable[[Path | None], int]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows defaults to a code page, and a file's name need not be text.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if arguments and arguments[0] in COMMANDS:
            command = import_module(f"mlpstudio.cli.{arguments[0]}")
            parser = command_parser(arguments[0])
            command.add_options(parser)
            with on_stop_signal(signal.default_int_handler):  # so that no draft is left behind
                status: int = command.run(parser.parse_args(arguments[1:]))
            sys.stdout.flush()
            return status
        return open_window(_file_to_open(arguments))
    except SettingError as error:
        option = _OPTION_OF.get(error.setting, error.setting).replace("_", "-")
        return _fail(f"Invalid --{option}: {error.problem}.")
    except ProtectedFile as error:
        return _fail(f"{str(error).removesuffix('.')} (--force allows it).")
    except StudioError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory for this job.")
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.filename is not None:
            return _fail(f"Cannot use {error.filename}: {error.strerror}.")
        # What is left is standard output. Python would try to flush it again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in _NO_READER:
            return 1
        return _fail(f"Cannot write the output: {error.strerror}.")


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
