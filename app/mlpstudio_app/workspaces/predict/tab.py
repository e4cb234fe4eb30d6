"""Asking the network about one row, a drawing or a whole file."""

import numpy as np
from PySide6.QtCore import Qt

from mlpstudio.data.dataset import Schema
from mlpstudio.data.split import TRAIN
from mlpstudio.model import Model
from mlpstudio_app.plots.rows import all_columns, cell_text, column_values
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.widgets.boxes import Card, column, share_out, splitter
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.inputs import InputForm
from mlpstudio_app.widgets.text import ElidedLabel
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.predict.answer_card import AnswerCard
from mlpstudio_app.workspaces.predict.file_card import FileCard
from mlpstudio_app.workspaces.predict.pad import PadCard
from mlpstudio_app.workspaces.predict.seeing_card import SeeingCard


class PredictTab(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.form, self.origin = InputForm(), ElidedLabel("small")
        self.example = Button("Try a real row", "Fill in a row that training has not used.", "link")
        self._ask = ask = Card("Ask about one row")
        ask.header.addWidget(self.example)
        ask.body.addWidget(self.form, 1)
        ask.body.addWidget(self.origin)
        self.drawing, self.seeing = PadCard(), SeeingCard(document)
        self.pad, self.answer, self.file = self.drawing.pad, AnswerCard(), FileCard(document)
        cards = (ask, 48), (self.drawing, 0), (self.seeing, 0), (self.answer, 52)
        self._row = splitter("predict.cards", False, *cards)
        self._halves = splitter("predict", True, (self._row, 76), (self.file, 24))
        self.setLayout(column(self._halves, margin=8))
        self.file.filled.connect(self._share_space)
        self.file.picked.connect(self.pad.show_values)
        self._schema: Schema | None = None
        self._pictures = False
        self._random = np.random.default_rng(0)
        self.form.edited.connect(self._take_form)
        for signal in self.pad.changed, self.pad.lifted, self.seeing.changed:
            signal.connect(self._answer)
        self.example.clicked.connect(self._take_example)

    def _share_space(self, with_table: bool) -> None:
        """A table's answers get the full height, with the one row beside them."""
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        beside = with_table and not self._pictures
        name = "predict" + ".pictures" * self._pictures + ".table" * with_table
        if name == self._halves.objectName():
            return
        self._halves.setOrientation(across if beside else down)
        self._row.setOrientation(down if beside else across)
        share = 40 if beside else 52 if with_table else 76
        share_out(self._halves, name, share, 100 - share)
        shares = (0, 26, 52, 22) if self._pictures else (48, 0, 0, 52)
        share_out(self._row, f"{name}.cards", *shares)

    def selectors(self) -> Selectors:
        if self._pictures:
            yield "inside", self.seeing.chips

    def prepare(self, model: Model) -> None:
        """The typed row or the drawing lasts as long as the columns do."""
        schema = model.dataset.schema
        self._pictures = schema.image_shape is not None
        if self._pictures:
            self.drawing.prepare(model)
            self.seeing.prepare(model)
        if schema == self._schema:
            return
        self._schema = schema
        self._ask.setVisible(not self._pictures)
        self.drawing.setVisible(self._pictures)
        self.seeing.setVisible(self._pictures)
        self.answer.prepare(model)
        if self._pictures:
            self.pad.show_values(None)
        else:
            self.form.show_inputs(model.dataset, model.preparation.fill)
            self.origin.setText("Typical values. Change any of them.")
        self.file.clear()
        self._share_space(with_table=False)

    def let_go(self) -> bool:
        """What was typed, drawn or opened here must not be lost while it still fits."""
        model = self.frame.model
        if fits := model.dataset.schema == self._schema:
            self.start_afresh()
            self.models_shown.add(model)
            self.prepare(model)
            self.draw(self.frame)
        return fits

    def draw(self, frame: Frame) -> None:
        self._answer()
        self.file.outdate(frame)

    def settle(self, frame: Frame) -> None:
        self.file.answer(frame)

    def _answer(self) -> None:
        frame, pixels = self.frame, self.pad.values
        if self._pictures:
            self.seeing.draw(frame.network, pixels, fine=not (self.pad.drawing or frame.playing))
            self.answer.show_picture(frame, pixels)
        else:
            self.answer.show_answer(frame, self.form.values)

    def _take_form(self) -> None:
        self.origin.setText("")
        if not self.frame.model.dataset.holds_ticks(self.form.last_edited):
            self.answer.varied = self.form.last_edited
        self._answer()

    def _take_example(self) -> None:
        model = self.frame.model
        dataset, split = model.dataset, model.split
        row = int(self._random.choice(split.validation if len(split.validation) else split.train))
        values = dataset.x[row].tolist()
        for gap in np.flatnonzero(np.isnan(values)).tolist():
            if not dataset.holds_ticks(gap):
                values[gap] = model.preparation.fill[gap]
        self.form.show_values(values)
        first_target = len(dataset.schema.inputs)
        target = all_columns(dataset)[first_target]
        actual = cell_text(target, column_values(dataset, first_target)[row])
        known = any(each.parts[row] == TRAIN for each in model.committee.others)
        seen = " Some members trained on it." * known
        self.origin.setText(f"Row {row + 1:,}, whose {target.name} is {actual}.{seen}")
        self._answer()
