"""The menu entries for pictures, animations and reports. What they need is imported on use."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageWriter
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard, outcome
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.commands import Command, add_commands
from mlpstudio_app.widgets.file_dialogs import path_to_write, write_chosen
from mlpstudio_app.widgets.messages import confirm
from mlpstudio_app.workspace import Workspace

if TYPE_CHECKING:
    from mlpstudio_app.handouts.svg import Recording

PICTURE_FILES = "PNG picture (*.png)", "SVG drawing (*.svg)"


class Handouts:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        menus: dict[str, QMenu],
        tab: Callable[[], Workspace],
        card: Callable[[], Card],
    ) -> None:
        """`tab` gives the tab on show, and `card` the plot that a command is meant for."""
        self._window, self._document, self._tab, self._card = window, document, tab, card
        which = "The plot under the pointer or with the focus, on white and fit for print."
        [copy] = add_commands(
            menus["Edit"], Command("&Copy this plot", self.copy, "Ctrl+Shift+C", which)
        )
        _, save, *_ = add_commands(
            menus["Export"],
            None,
            Command("Save this &plot…", self.save_picture, "Ctrl+Shift+P", which),
            Command(
                "&Animation of the run…",
                self.save_animation,
                about="A GIF of the diagram, the answers and the loss, from start to end.",
            ),
            Command(
                "&Report…",
                self.save_report,
                about="One HTML file with the design, plots, scores and how to repeat the run.",
            ),
        )
        self.card_actions = [copy, save]

    def _record(self, card: Card) -> "Recording":
        from mlpstudio_app.handouts.pictures import ready_for_paper, record

        with ready_for_paper(card, self._tab(), self._document):
            return record(card)

    def _guard(self) -> Guard:
        return Guard(self._document.model.dataset.schema)

    def copy(self) -> None:
        from mlpstudio_app.handouts.svg import portable, rasterized

        recorded = self._record(self._card())
        image = run_job("Copying…", lambda _: rasterized(portable(recorded)))
        QApplication.clipboard().setImage(image)
        confirm(self._window, "Copied the plot")

    def save_picture(self) -> None:
        from mlpstudio_app.handouts.svg import portable, rasterized

        card = self._card()
        recorded = self._record(card)  # now, since a run goes on behind the dialog
        stem = f"{self._document.name} {card.title.text().lower()}"[:80]
        path = path_to_write(self._window, "Save the plot", stem, *PICTURE_FILES)
        if path is None:
            return

        def write(_: object) -> None:
            data = portable(recorded)
            if path.suffix.lower() == ".png":
                buffer = QBuffer()
                QImageWriter(buffer, b"png").write(rasterized(data))
                data = bytes(buffer.data().data())
            with self._guard().writing(path) as file:
                file.write(data)

        write_chosen(self._window, path, write)

    def save_animation(self) -> None:
        from mlpstudio_app.handouts.animation import Animation

        if self._document.player.frame.end < 1:
            raise StudioError("There is no run to animate yet. Press Space to train first.")
        kind = "Animation (*.gif)"
        if path := path_to_write(self._window, "Save an animation", self._document.name, kind):
            self._guard().check(path)
            Animation(self._window, self._document, path)

    def save_report(self) -> None:
        from mlpstudio_app.handouts.report import save_report

        stem = f"{self._document.name} report"
        if path := path_to_write(self._window, "Save a report", stem, "Web page (*.html)"):
            self._guard().check(path)
            done = outcome(path)
            save_report(self._document, path)
            confirm(self._window, f"{done} {path.name}")
