"""The Edit menu's ways into the grids."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from mlpstudio_app.by_hand.rows import edit_rows, type_example
from mlpstudio_app.by_hand.weights import show_weights
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.commands import Command, add_commands


def add_typing_commands(menu: QMenu, window: QWidget, document: Document) -> None:
    def rows_then_weights() -> None:
        if type_example(window, document):
            show_weights(window, document)

    rows, weights = (partial(each, window, document) for each in (edit_rows, show_weights))
    add_commands(
        menu,
        None,
        Command("&Type an example…", rows_then_weights, "Ctrl+T", "A textbook's rows and weights."),
        Command("Edit the r&ows…", rows, about="Change, add or remove rows of a small data set."),
        Command("Edit the &weights…", weights, "Ctrl+E", "Type, paste or freeze weights."),
    )
