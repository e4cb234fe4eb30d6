"""The controls for how a file is read. Each shows what was guessed until the user overrules it."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from mlpstudio.tables.table import ReadOptions
from mlpstudio_app.widgets.controls import Choice, NumberBox, Option
from mlpstudio_app.widgets.text import describe, label

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
    "mac-roman": "Old Macintosh",
}
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "|": "bar"}
CENTURIES = {year: f"{year} to {year + 99}" for year in (1900, 1930, 1969, 2000)}
# setting: (caption, tooltip, values with their titles; none for a count)
SETTINGS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "separator": ("Separator", "What stands between two cells.", SEPARATORS),
    "decimal": ("Decimals", "The mark before the decimals.", {".": "1.5", ",": "1,5"}),
    "encoding": ("Encoding", "Change it if accents or letters look wrong.", ENCODINGS),
    "header": ("First row", "Whether it names the columns.", {True: "names", False: "data"}),
    "skip_rows": ("Skip at top", "How many rows above the table to leave out.", {}),
    "skip_footer": ("Skip at end", "How many rows below the table to leave out.", {}),
    "day_first": ("Dates", "How to read 03/04/2020.", {True: "day first", False: "month first"}),
    "year_first": ("Short year", "Where it stands in 24-01-02.", {False: "last", True: "first"}),
    "earliest_year": ("Years", "What a year of two digits can mean.", CENTURIES),
}
PER_LINE = 3


class ReadingOptions(QWidget):
    overruled = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setSpacing(7)
        grid.setContentsMargins(0, 0, 0, 0)
        self.controls: dict[str, Choice | NumberBox] = {}
        for index, (setting, (caption, about, titles)) in enumerate(SETTINGS.items()):
            control = Choice() if titles else NumberBox(0, 1e6, whole=True)
            changed = control.activated if isinstance(control, Choice) else control.valueChanged
            changed.connect(partial(self._overrule, setting))
            describe(control, caption, about)
            line, place = divmod(index, PER_LINE)
            grid.addWidget(label(caption, "muted"), line, 2 * place)
            grid.addWidget(control, line, 2 * place + 1)
            grid.setColumnStretch(2 * place + 1, 1)
            self.controls[setting] = control

    def show_options(self, options: ReadOptions) -> None:
        for setting, control in self.controls.items():
            value = options.at(setting)
            if isinstance(control, Choice):
                titles = SETTINGS[setting][2]
                other = {} if value in titles else {value: "–" if value is None else str(value)}
                control.offer(Option(*each) for each in (other | titles).items())
                control.show_value(value)
            else:
                control.show_value(value or 0)

    def _overrule(self, setting: str, _: object) -> None:
        control = self.controls[setting]
        self.overruled.emit(
            setting, control.value if isinstance(control, Choice) else int(control.value())
        )
