from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpstudio_app.window.main_window import MainWindow


class Handouts:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
