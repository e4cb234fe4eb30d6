"""Asking the network about one row, a drawing or a whole file."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.data.dataset import Schema
from mlpstudio.data.split import TRAIN
from mlpstudio.model import Model
from mlpstudio_app.plots.rows import all_columns, cell_text, column_values
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.widgets.boxes import Card, column, share_out, splitter
from mlpstudio_app.widgets.controls import Button, Chips, Option
from mlpstudio_app.widgets.inputs import InputForm
from mlpstudio_app.widgets.text import ElidedLabel
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.predict.answer_card import AnswerCard
from mlpstudio_app.workspaces.predict.file_card import FileCard
from mlpstudio_app.workspaces.predict.pad import Pad


class PredictTab(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.form, self.pad, self.chips = InputForm(), Pad(), Chips()
        self.example = Button("Try a real row", "Fill in a row that training has not used.", "link")
        self.origin, self._pages = ElidedLabel("small"), QStackedWidget()
        self._pages.addWidget(self.form)
        self._pages.addWidget(self.pad)
        ask = Card("Ask about one row")
        ask.header.addWidget(self.example)
        ask.header.addWidget(self.chips)
        ask.body.addWidget(self._pages, 1)
        ask.body.addWidget(self.origin)
        self.answer, self.file = AnswerCard(), FileCard(document)
        self._row = splitter("predict.row", False, (ask, 48), (self.answer, 52))
        self._halves = splitter("predict", True, (self._row, 76), (self.file, 24))
        self.setLayout(column(self._halves, margin=8))
        self.file.filled.connect(self._share_space)
        self._schema: Schema | None = None
        self._random = np.random.default_rng(0)
        self.chips.chosen.connect(lambda: self._pages.setCurrentWidget(self.chips.value))
        self.form.edited.connect(self._take_form)
        self.pad.drawn.connect(self._take_drawing)
        self.example.clicked.connect(self._take_example)

    def _share_space(self, with_table: bool) -> None:
        """A table's answers get the full height, with the one row beside them."""
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        if (self._halves.orientation() == across) == with_table:
            return
        self._halves.setOrientation(across if with_table else down)
        self._row.setOrientation(down if with_table else across)
        name, share = ("predict.table", 40) if with_table else ("predict", 76)
        share_out(self._halves, name, share, 100 - share)
        share_out(self._row, f"{name}.row", 48, 52)

    def selectors(self) -> Selectors:
        yield "input", self.chips

    def prepare(self, model: Model) -> None:
        """The typed row lasts as long as the columns do."""
        schema = model.dataset.schema
        if schema != self._schema:
            self._schema = schema
            self.form.show_inputs(model.dataset, model.preparation.fill)
            views = [Option(self.form, "Values", "Set each input by hand.", key="values")]
            if schema.image_shape:
                views.insert(
                    0, Option(self.pad, "Draw", "Draw the picture with the mouse.", key="draw")
                )
                self.pad.prepare(schema.image_shape, float(model.dataset.ranges.max()))
                self.form.show_values(self.pad.values.tolist())
            self.chips.offer(views)
            self._pages.setCurrentWidget(self.chips.value)
            self.origin.setText("" if schema.image_shape else "Typical values. Change any of them.")
            self.answer.prepare(model)
            self.file.clear()

    def draw(self, frame: Frame) -> None:
        self._answer()
        self.file.outdate(frame)

    def settle(self, frame: Frame) -> None:
        self.file.answer(frame)

    def _answer(self) -> None:
        blank = self.chips.value is self.pad and not any(self.form.values)
        self.answer.show_answer(self.frame, None if blank else self.form.values)

    def _take_form(self) -> None:
        self.origin.setText("")
        self.answer.varied = self.form.last_edited
        if self._schema and self._schema.image_shape:
            self.pad.show_values(np.array(self.form.values))
        self._answer()

    def _take_drawing(self) -> None:
        self.origin.setText("")
        self.form.show_values(self.pad.values.tolist())
        self._answer()

    def _take_example(self) -> None:
        model = self.frame.model
        dataset, split = model.dataset, model.split
        row = int(self._random.choice(split.validation if len(split.validation) else split.train))
        self.form.show_values(
            np.where(np.isnan(dataset.x[row]), model.preparation.fill, dataset.x[row]).tolist()
        )
        if dataset.schema.image_shape:
            self.pad.show_values(dataset.x[row])
        first_target = len(dataset.schema.inputs)
        target = all_columns(dataset)[first_target]
        actual = cell_text(target, column_values(dataset, first_target)[row])
        known = any(each.parts[row] == TRAIN for each in model.committee.others)
        seen = " Some members trained on it." * known
        self.origin.setText(f"Row {row + 1:,}, whose {target.name} is {actual}.{seen}")
        self._answer()
