"""The `mlp-studio` command. Qt is imported only if the window is wanted."""

import sys
from pathlib import Path

from mlpstudio.cli.main import run
from mlpstudio.workers.process import serve_if_asked


def _open_window(file: Path | None) -> int:
    from mlpstudio_app.launch import launch

    return launch(file)


def main() -> int:
    serve_if_asked()
    return run(sys.argv[1:], _open_window)


if __name__ == "__main__":
    sys.exit(main())
