"""What the network answers, in whichever view suits the data."""

from PySide6.QtCore import QSignalBlocker, Signal

from mlpstudio.analysis.input_use import InputUse
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.data.dataset import Schema
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answer_views import (
    AnswerViews,
    ConfusionAnswers,
    PictureMistakes,
    View,
    view_title,
    views_for,
)
from mlpstudio_app.plots.boundary import BoundaryPlot
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.plots.neuron_sum import NeuronSumPlot
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import Card, holding, row
from mlpstudio_app.widgets.controls import Button, Chips, Choice, Option, Slider
from mlpstudio_app.widgets.text import describe, label
from mlpstudio_app.workspaces.train.paint_tools import PaintTools, paintable
from mlpstudio_app.workspaces.train.perceptron import PerceptronStepper
from mlpstudio_app.workspaces.train.slice_controls import SliceControls


class AnswersCard(Card):
    view_changed = Signal()
    sample: Sample
    view: Slice
    plot: View

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.paint = Button("Paint", "Draw, spray and erase points, also during training.", "chip")
        self.paint_tools = PaintTools(document)
        self.chips, self.target, self.slicer = Chips(), Choice(), SliceControls()
        describe(self.target, "Target", "Which of the targets to show.")
        self.adding, self._added = Slider(1), label(look="muted")
        describe(self.adding, "Neurons added", "Add the neurons' curves up one at a time.")
        self._adding_row = holding(row(self._added, (self.adding, 1)))
        self.perceptron = PerceptronStepper(document)
        self._stack, self._key = AnswerViews(), Legend()
        self._schema: Schema | None = None
        for control in self.target, self.chips, self.paint:
            self.header.addWidget(control)
        self.body.addWidget(self.slicer)
        self.body.addWidget(self._adding_row)
        self.body.addWidget(self.paint_tools)
        self.body.addWidget(self._stack, 1)
        self.body.addWidget(self._key)
        self.body.addWidget(self.perceptron)
        self.paint.clicked.connect(self._choose)
        self.chips.chosen.connect(self._choose)
        self.target.activated.connect(self._choose)
        self.slicer.changed.connect(self._slice)
        self.adding.valueChanged.connect(self._add_up)

    def prepare(self, sample: Sample) -> None:
        """The user's choice of view lasts as long as the columns do."""
        self.sample, schema = sample, sample.model.dataset.schema
        painted = self.paint.isChecked() and sample.model.project.data.source is None
        if self._schema and schema != self._schema:
            self.paint.setChecked(painted and schema.inputs == self._schema.inputs)
        if schema != self._schema:
            self._schema, self.view = schema, Slice.usual(sample.model)
            self._follows_use = len(schema.inputs) > 2 and not schema.image_shape
            targets = (sample.model.dataset.labelled or sample.model.dataset).schema.targets
            self.target.offer(Option(at, name) for at, name in enumerate(targets))
            self.target.setVisible(len(targets) > 1)
        self.chips.offer(views_for(sample.model))
        self._arrange()

    def _arrange(self) -> None:
        kind, dataset = self.chips.value, self.sample.model.dataset
        self.plot = self._stack.turn_to(kind)
        self._allow_painting()
        self.plot.prepare(self.sample, self.view, self.target.value)
        self._key.show_entries(self.plot.key())
        sliced = kind is BoundaryPlot and len(dataset.schema.inputs) > 2
        self.slicer.setVisible(sliced)
        if sliced:
            self.slicer.show_slice(self.sample.model, self.view)
        self.title.setText(view_title(kind, dataset.schema))
        self._adding_row.setVisible(isinstance(self.plot, NeuronSumPlot))
        if (units := self.sample.model.network.shape[-2]) != self.adding.maximum():
            with QSignalBlocker(self.adding):
                self.adding.setMaximum(units)
                self.adding.setValue(units)
        self._count_added()

    def _count_added(self) -> None:
        count, units = self.adding.value(), self.adding.maximum()
        self._added.setText(f"Add up {count} of {units} neurons")
        if isinstance(self.plot, NeuronSumPlot):
            self.plot.count = count

    def _add_up(self) -> None:
        self._count_added()
        self.view_changed.emit()

    def turn_to_leading_inputs(self, network: Network) -> bool:
        """Unless the user has chosen the slice's axes. Returns whether they have changed."""
        if not self._follows_use:
            return False
        before, self.view = self.view, InputUse(self.sample).leading_slice(network, self.view)
        if self.view != before:
            self._arrange()
        return self.view != before

    def _allow_painting(self) -> None:
        model, plot = self.sample.model, self.plot
        self.paint.setVisible(paintable(model))
        painting = self.paint.isChecked() and paintable(model)
        if isinstance(plot, BoundaryPlot):  # the plane must not shift under the brush
            plot.fixed_ranges = (plot.fixed_ranges or plot.bounds) if painting else None
        canvas = plot if painting and isinstance(plot, BoundaryPlot) else None
        self.paint_tools.attach(canvas, model.dataset.schema)

    def draw(self, network: Network, fine: bool = False) -> None:
        self.plot.draw(network, fine)
        if isinstance(self.plot, ConfusionAnswers | PictureMistakes):  # they count their rows
            self._key.show_entries(self.plot.key())

    def _choose(self) -> None:
        self._arrange()
        self.view_changed.emit()

    def _slice(self, view: Slice) -> None:
        same_axes = (view.across, view.up) == (self.view.across, self.view.up)
        self.view, self._follows_use = view, False
        if same_axes and isinstance(self.plot, BoundaryPlot):
            self.plot.hold(view)
        else:
            self._arrange()
        self.view_changed.emit()
