"""The part of the preview that says how the rows are split and why, and overrules it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.data.raw_rows import read_like
from mlpstudio.data.source import SplitKind
from mlpstudio.data.split_choice import likeliest_column
from mlpstudio.model import Model
from mlpstudio.project import SETTINGS
from mlpstudio.tables.table import Table
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.file_dialogs import TABLE_FILES, path_to_open
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.split_options import split_by_options
from mlpstudio_app.widgets.text import describe, label

TEST_SHARES = 0.1, 0.15, 0.2
A_FILE = "file"


@dataclass(frozen=True)
class SplitChoices:
    kind: SplitKind | None = None  # None: as proposed
    by: str | None = None
    test_share: float = 0.0
    validation: Table | None = None
    test: Table | None = None

    def keywords(self) -> dict[str, Any]:
        split = {"split": self.kind} if self.kind else {}
        by = {"split_by": self.by} if self.kind in ("time", "group") else {}
        return split | by | {"test_share": self.test_share}

    def following(self, model: Model) -> "SplitChoices":
        """With the split that it has, whether that was proposed or chosen in the designer."""
        data = model.project.data
        kind = data.split if model.split_reason else None
        return replace(self, kind=kind, by=data.split_by, test_share=data.test_share)


class SplitRow(QWidget):
    chosen = Signal(SplitChoices)

    def __init__(self) -> None:
        super().__init__()
        split, by = SETTINGS["data.split"], SETTINGS["data.split_by"]
        self.kind = Choice(Option(key, *words) for key, words in split.options().items())
        self.by, self.validation, self.test = Choice(), Choice(), Choice()
        describe(self.kind, split.title, split.help)
        describe(self.by, by.title, by.help)
        describe(
            self.validation, "Validation rows", "The rows that judge the network as it learns."
        )
        describe(self.test, "Test rows", "Rows that no decision sees, for a last honest score.")
        self.reason = label(look="muted", wrap=True)
        keeps_room = self.by.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self.by.setSizePolicy(keeps_room)
        kinds = label("Split", "title"), (self.kind, 2), (self.by, 3)
        parts = label("Validate on"), (self.validation, 3), label("Test on"), (self.test, 3)
        self.setLayout(column(row(*kinds, *parts), self.reason, spacing=5))
        self.kind.activated.connect(self._choose_kind)
        self.by.activated.connect(lambda: self._choose(kind=self.kind.value, by=self.by.value))
        self.validation.activated.connect(lambda: self._choose_rows("validation", self.validation))
        self.test.activated.connect(lambda: self._choose_rows("test", self.test))

    def show_split(self, choices: SplitChoices, model: Model | None, columns: list[str]) -> None:
        """Without a model it shows the `choices`, so that one that failed can be taken back."""
        self._choices, self._model, self._columns = choices, model, columns
        kind, by = choices.kind or "random", choices.by
        if model:
            kind, by = model.project.data.split, model.project.data.split_by
        self.kind.show_value(kind)
        self.by.offer(split_by_options(kind, columns))
        self.by.show_value(by)
        self.by.setVisible(kind != "random")
        share = model.project.data.validation_share if model else None
        usual = "these rows" if share is None else f"{share:.0%} of the rows"
        self._offer(self.validation, {0.0: usual}, choices.validation, 0.0)
        shares = sorted({*TEST_SHARES, choices.test_share} - {0})
        titles = {0.0: "no rows"} | {each: f"{each:.0%} of the rows" for each in shares}
        self._offer(self.test, titles, choices.test, choices.test_share)
        self.reason.setText(model.split_reason if model else "")
        self.reason.setVisible(bool(self.reason.text()))

    def _offer(
        self, control: Choice, shares: dict[float, str], table: Table | None, share: float
    ) -> None:
        second = [Option(table, table.name)] if table else []
        another = Option(A_FILE, "a second file…", enabled=self._model is not None)
        control.offer([*(Option(*each) for each in shares.items()), *second, another])
        control.show_value(table or share)

    def _choose(self, **changes: Any) -> None:
        self.chosen.emit(replace(self._choices, **changes))

    def _choose_kind(self) -> None:
        kind = self.kind.value
        self._choose(kind=kind, by=self._model and likeliest_column(self._model.dataset, kind))

    def _choose_rows(self, part: str, control: Choice) -> None:
        value = control.value
        self.show_split(self._choices, self._model, self._columns)  # in case nothing comes of it
        if value == A_FILE:
            attempt(self, partial(self._read, part))
        elif not isinstance(value, Table):
            self._choose(**{part: None}, **{"test_share": value} if part == "test" else {})

    def _read(self, part: str) -> None:
        if self._model and (path := path_to_open(self, f"A table of {part} rows", TABLE_FILES)):
            job = partial(read_like, self._model.dataset.schema, path, None)
            table = run_job(f"Reading {path.name}…", job, cancellable=True)
            self._choose(**{part: table}, **{"test_share": 0.0} if part == "test" else {})
