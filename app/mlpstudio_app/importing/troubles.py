"""The preview's lines on trouble in the data, each with the click that changes what is done."""

from collections.abc import Sequence
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.tables.trouble import Kind, Trouble
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import describe, label, shortened

# By kind, and by whether it is left out at present: the button's words and its tooltip.
CHOICES = {
    ("giveaway", True): ("Use anyway", "Right if it is known before the target is."),
    ("giveaway", False): ("Leave out", "Learn from the other columns alone."),
    ("wild", True): ("Keep as typed", "Right if it is a true value and no slip."),
    ("wild", False): ("Leave out", "Read it as missing. Your file is not changed."),
}


class TroubleLine(QWidget):
    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind, self.troubles = kind, list[Trouble]()
        self.text, self.button = label(look="warning", wrap=True), Button("", "")
        self.button.setMinimumWidth(120)
        self.setLayout(row((self.text, 1), self.button))

    def show_troubles(self, troubles: Sequence[Trouble]) -> None:
        """What still reaches the network comes first."""
        own = [each for each in troubles if each.kind == self.kind]
        self.troubles = [each for each in own if not each.left_out] or own
        self.setVisible(bool(own))
        if own:
            first, more = self.troubles[0], len(own) - 1
            rest = f" The notes below name {more:,} more." if more else ""
            self.text.setText(shortened(first.text, 300) + rest)
            words, about = CHOICES[self.kind, first.left_out]
            self.button.setText(words)
            describe(self.button, words, about)


class TroubleLines(QWidget):
    overruled = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.lines = {kind: TroubleLine(kind) for kind in get_args(Kind)}
        self.setLayout(column(*self.lines.values()))
        for line in self.lines.values():
            line.button.clicked.connect(lambda _, own=line: self.overruled.emit(own.troubles))

    def show_troubles(self, troubles: Sequence[Trouble]) -> list[str]:
        """Returns the sentences that it has no room for."""
        for line in self.lines.values():
            line.show_troubles(troubles)
        self.setVisible(bool(troubles))
        shown = [line.troubles[0] for line in self.lines.values() if line.troubles]
        return [each.text for each in troubles if each not in shown]
