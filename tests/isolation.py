"""The program as it really starts, kept away from the user's settings and recovery copies."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings

from mlpstudio_app.launch import start
from mlpstudio_app.window import recovery


@contextmanager
def isolated_window(width=1280, height=720):
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        recovery.folder = lambda: Path(folder)
        _, window = start()
        window.resize(width, height)
        try:
            yield window
        finally:
            window.document.close()
            window.recovery.discard()
            window.lesson_recovery.discard()
