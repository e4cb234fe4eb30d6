"""Holds the row, the stage and the parameter on show, and hands them to the cards."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio.analysis.backprop.matrices import layer_matrices, step_matrices
from mlpstudio.analysis.backprop.quantities import parameter_quantity
from mlpstudio.analysis.parts import Part, name_of, parameter_index, part_named
from mlpstudio.analysis.trace import NextStep, RowTrace, trace_data_row
from mlpstudio.analysis.update_formulas import update_of
from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio_app.plots.diagram.naming import layout_of
from mlpstudio_app.plots.diagram.picker import ParameterPicker
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import DIGITS, theme
from mlpstudio_app.widgets.boxes import Card, column, scrolling, splitter
from mlpstudio_app.widgets.controls import Chips, Choice, Option
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import describe
from mlpstudio_app.workspace import Workspace
from mlpstudio_app.workspaces.backprop.batch_card import BatchCard
from mlpstudio_app.workspaces.backprop.board import Board
from mlpstudio_app.workspaces.backprop.check_page import CheckPage
from mlpstudio_app.workspaces.backprop.focus import Focus
from mlpstudio_app.workspaces.backprop.meanings import part_behind
from mlpstudio_app.workspaces.backprop.row_card import RowCard
from mlpstudio_app.workspaces.backprop.signals import SignalDiagram
from mlpstudio_app.workspaces.backprop.stages import Stage, Working, key_of, row_working
from mlpstudio_app.workspaces.backprop.stepper import Stepper

QUICK_STEP = 2e7  # multiplications; a costlier step is worked out only once the run stands still
FORMS = (
    Option(
        "neuron",
        "One neuron",
        "Click a neuron, an edge or a bias in the diagram to see its working.",
    ),
    Option("matrices", "Matrices", "The whole layer at once, with the shape of each matrix."),
)


class BackpropTab(Workspace):
    trace: RowTrace

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.stepper, self.diagram, self.board = Stepper(), SignalDiagram(), Board()
        self.rows, self.batch = RowCard(), BatchCard()
        self.picker, self._key = ParameterPicker("Formulas"), Legend()
        self.form = Chips(FORMS)
        self.digits = Choice(Option(count, f"{count} digits") for count in DIGITS)
        describe(self.digits, "Digits", "How many digits the working and the diagrams show.")
        self.row, self._focus = 0, Focus()
        self._model: Model | None = None
        self._step: tuple[Frame, NextStep] | None = None
        self._from_batch: tuple[Frame, RowTrace] | None = None
        self._made: NextStep | None = None
        self._lay_out()
        self.stepper.moved.connect(self._replay)
        self.form.chosen.connect(self.redraw)
        self.digits.activated.connect(lambda: theme.show_digits(self.digits.value))
        self.diagram.picked.connect(self.choose)
        self.picker.picked.connect(self.choose)
        self.board.pointed.connect(lambda quantity: self.diagram.point_at(part_behind(quantity)))
        self.board.picked.connect(self._choose_quantity)
        self.rows.picked.connect(self.follow_row)
        self.batch.picked.connect(self._follow_batch_row)
        self.batch.make.clicked.connect(self._make_step)

    def _lay_out(self) -> None:
        self._network, self._working = Card(), Card("Working")
        self._scroll = scrolling(self.diagram)
        self._network.body.addWidget(self._scroll, 1)
        self._network.header.addWidget(self._key, 3, Qt.AlignmentFlag.AlignVCenter)
        self._network.header.setStretch(0, 3)
        for control in self.form, self.picker, self.digits:
            self._working.header.addWidget(control)
        self._working.body.addWidget(self.board, 1)
        self._side, self._pages = QStackedWidget(), QStackedWidget()
        self._side.addWidget(self.rows)
        self._side.addWidget(self.batch)
        top = splitter("backprop.top", False, (self._network, 72), (self._side, 28))
        self._pages.addWidget(splitter("backprop", True, (top, 60), (self._working, 40)))
        self.setLayout(column(self.stepper, (self._pages, 1), margin=8))

    @cached_property
    def check(self) -> CheckPage:
        page = CheckPage(self.document)
        self._pages.addWidget(page)
        return page

    def on_show(self) -> dict[str, Any]:
        if self.stepper.checking:
            return {"view": "check"}
        return {
            "stage": self.stepper.stage.phase,
            "row": self.row + 1,
            "part": name_of(self.diagram.selected[0]),
            "view": self.rows.chips.value,
            "working": self.form.value,
        }

    def set_up(self, choices: Mapping[str, Any]) -> None:
        """Every key is optional, and everything counts from 1.

        stage: "forward", "loss", "backward", "batch" or "update"
        layer: the layer of a forward or backward stage
        row:   a row of the data
        part:  "h1.2" (neuron 2 of layer 1), "b1.2" (its bias) or "w1.3.2" (its weight from
               source 3). The stage moves to its layer.
        view:  "plot" or "table" for picking rows, "batch", or "check" for the gradient check
        working: "neuron" or "matrices"
        """
        frame, stepper = self.frame, self.stepper
        self.prepare(frame.model)
        view, row = choices.get("view"), choices.get("row", self.row + 1)
        phase = choices.get("stage", "batch" if view == "batch" else stepper.stage.phase)
        part = part_named(frame.network, str(choices["part"])) if "part" in choices else None
        stage, layer = stepper.first_of(phase), None
        if stage.phase in ("forward", "backward"):
            layer = part.layer + 1 if part else choices.get("layer", stage.layer + 1)
            stage = stepper.first_of(phase, layer - 1)
        form = str(choices.get("working", "neuron"))
        if (
            stage.phase != phase
            or layer not in (None, stage.layer + 1)
            or form not in self.form.buttons
        ):
            raise StudioError(f"This network's step has no such stage: {dict(choices)}.")
        if row not in range(1, len(frame.model.dataset) + 1):
            raise StudioError(f"There is no row {row} in this data.")
        self.row, self._focus, self._from_batch = int(row) - 1, Focus(), None
        if part:
            self._focus.choose(part, trace_data_row(frame.model, self.row, frame.network))
        if view in self.rows.chips.buttons:
            self.rows.chips.show_value(view)
        self.form.show_value(form)
        stepper.go_to(stage, checking=view == "check")

    def prepare(self, model: Model) -> None:
        """The user's choices last while they still mean the same."""
        last, self._model = self._model, model
        self.rows.prepare(model)
        if last is None or last.dataset is not model.dataset:
            sample = self.rows.sample  # a training row, if possible with no 0 to multiply by
            self.row = int(sample.rows[(~sample.held_out * (1 + sample.x.all(axis=1))).argmax()])
        if last is None or layout_of(last.network) != layout_of(model.network):
            self._focus = Focus()
        self._focus.suggest_afresh()
        self.stepper.prepare(model.network)
        self.diagram.lay_out(model)
        self.picker.offer(model.network, self.diagram.names)
        self.picker.setFixedWidth(round(330 * theme.zoom))
        self.digits.setFixedWidth(round(92 * theme.zoom))
        self.digits.show_value(theme.digits)

    def draw(self, frame: Frame) -> None:
        if self.stepper.checking:
            self._pages.setCurrentWidget(self.check)
            return
        self._pages.setCurrentIndex(0)
        stage, picked = self.stepper.stage, self._from_batch
        if picked and picked[0] is frame:
            self.trace = picked[1]
        else:
            self.trace = trace_data_row(frame.model, self.row, frame.network, self._batch(frame))
        part = self._focus.at(stage, self.trace)
        step = self._next_step(frame, quickly=True) if stage.of_batch else None
        self.diagram.select([part])
        self.diagram.draw(stage, self.trace, step, frame.playing)
        self.picker.show_part(part)
        self._key.show_entries(key_of(stage, frame.model))
        self._network.title.setText(stage.title(len(frame.network.layers)))
        self._side.setCurrentIndex(stage.of_batch)
        self.batch.setEnabled(step is not None)
        if not stage.of_batch:
            self.rows.draw(frame.network, self.row)
        self._draw_working(frame, stage, part, step)

    def _draw_working(self, frame: Frame, stage: Stage, part: Part, step: NextStep | None) -> None:
        index = parameter_index(frame.network, part)
        matrices = self.form.value == "matrices"
        lines: Sequence[Working]
        if not stage.of_batch:
            lines = (
                layer_matrices(self.trace, part.layer)
                if matrices
                else row_working(self.trace, part)
            )
        elif step is None:
            self.board.show_message("Pause to see the next step." if frame.playing else "")
            return
        else:
            update = update_of(step, index)
            self.batch.note_last(self._made, step, index)
            self.batch.draw(frame.model.split.train[step.rows], update, stage.phase == "batch")
            lines = step_matrices(step, part.layer, part.kind) if matrices else update.formulas
        shown = [each for each in lines if stage.shows(each.key)]
        self.board.show_formulas(shown, parameter_quantity(frame.network, index), frame.playing)

    def _batch(self, frame: Frame) -> Array | None:
        """Batch normalisation needs other rows beside the one on show: those of the next step."""
        step = self._next_step(frame, quickly=True) if frame.network.has_batch_norm else None
        return None if step is None else frame.model.split.train[step.rows[: step.traced]]

    def settle(self, frame: Frame) -> None:
        if self.stepper.checking:
            self.check.follow(frame)
        elif not self.stepper.stage.of_batch:
            self.rows.draw(frame.network, self.row, fine=True)
        elif self.diagram.step is None and attempt(self, lambda: self._next_step(frame)):
            self.redraw()

    def _next_step(self, frame: Frame, quickly: bool = False) -> NextStep | None:
        if self._step is None or self._step[0] is not frame:
            rows = len(frame.model.split.train)
            batch = min(frame.model.project.training.batch_size or rows, rows)
            cost = batch * frame.network.cost_per_sample
            if frame.rewound:  # going back prepares all the rows afresh
                cost += 40 * rows * frame.network.shape[0]
            if quickly and cost > QUICK_STEP:
                return None
            with self.document.model_at_cursor() as model:
                if quickly:
                    step = NextStep(model.trainer)
                else:
                    step = run_job("Working out the next step…", lambda _: NextStep(model.trainer))
            self._step = frame, step
        return self._step[1]

    def choose(self, part: Part) -> None:
        """Show a part's working, going to its layer in the present direction."""
        if part.layer < 0:
            return
        self._focus.choose(part, self.trace)
        stage = self.stepper.stage
        if stage.of_batch or part.layer == stage.layer:
            self.redraw()
        else:
            phase = "forward" if stage.phase == "loss" else stage.phase
            self.stepper.go_to(self.stepper.first_of(phase, part.layer))

    def follow_row(self, row: int) -> None:
        self.row, self._from_batch = row, None
        self._focus.suggest_afresh()
        self._replay()

    def _choose_quantity(self, quantity: Quantity) -> None:
        if part := part_behind(quantity):
            self.choose(part)

    def _follow_batch_row(self, place: int) -> None:
        """Under the step's own dropout, so that the chain rule ends at the bar's height."""
        assert self._step is not None
        (frame, step), part = self._step, self.diagram.selected[0]
        self.row = int(frame.model.split.train[step.rows[place]])
        self._from_batch = frame, step.row(place)
        self._focus.choose(part, self.trace)
        self.stepper.go_to(
            [each for each in self.stepper.stages if each[:2] == ("backward", part.layer)][-1]
        )

    def _make_step(self) -> None:
        self._made = self.diagram.step
        attempt(self, self.document.player.step_batch)
        self.diagram.animate()

    def _replay(self) -> None:
        self.redraw()
        self.diagram.animate()
        # A deep network is wider than its card, so the view follows the stage.
        if self.diagram.selected and self.diagram.isVisible():
            place = self.diagram.places.columns[self.diagram.selected[0].layer + 1]
            self._scroll.ensureVisible(round(place.left), 0, self._scroll.width() // 3, 0)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drawn = None  # so that a gradient check cut short is begun again
