"""The map with its controls, its keys, and a note on how to read it."""

from PySide6.QtWidgets import QProgressBar

from mlpstudio.analysis.parts import part_of
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, row
from mlpstudio_app.widgets.controls import Button, Chips, Option, Slider
from mlpstudio_app.widgets.text import describe, label
from mlpstudio_app.workspaces.landscape.colour_key import ColourKey
from mlpstudio_app.workspaces.landscape.map_plot import MapPlot
from mlpstudio_app.workspaces.landscape.survey import View

PLANES = (
    Option("parameters", "Two parameters", "The loss over two weights or biases of your choice."),
    Option("run", "Whole run", "The loss over the two directions in which the run moved most."),
    Option("race", "Race", "Several optimizers descend over the two parameters from one start."),
)
ZOOMS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)


class MapCard(Card):
    def __init__(self) -> None:
        super().__init__("Loss landscape")
        self.chips, self.zoom = Chips(PLANES), Slider(len(ZOOMS) - 1)
        self.plot, self.colours, self._key = MapPlot(), ColourKey(), Legend()
        self.note, self.progress = label(look="small", wrap=True), QProgressBar()
        self.button = Button("Cancel", "Stop computing the map, or compute it again.", "link")
        describe(self.zoom, "Zoom", "See more of the landscape, or close in on the present point.")
        describe(self.progress, "Progress", "How much of the map is computed.")
        self.zoom.show_value(ZOOMS.index(1))
        self.zoom.setFixedWidth(84)
        self.progress.setFixedWidth(56)
        for widget in (
            self.progress,
            self.button,
        ):  # the map must not change size as they come and go
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
        self.header.addLayout(row(self.chips, label("Zoom", "small"), self.zoom))
        self.body.addLayout(row((self.plot, 1), self.colours, spacing=0), 1)
        self.body.addLayout(row((self._key, 1), self.progress, self.button))
        self.body.addWidget(self.note)
        self.show_nothing("")

    def show_nothing(self, why: str) -> None:
        self.plot.clear_map()
        self.title.setText("" if theme.presenting else "Loss landscape")  # no room in large type
        self.colours.show_scale(None)
        self.note.setText(why)
        self.note.ensurePolished()
        self.note.setFixedHeight(2 * self.note.fontMetrics().lineSpacing() + 2)

    def show_work(self, done: float | None, cancelled: bool = False) -> None:
        """`done` is None while nothing is being computed."""
        self.progress.setVisible(done is not None)
        self.progress.setValue(round(100 * (done or 0)))
        self.button.setVisible(done is not None or cancelled)
        self.button.setText("Finish" if cancelled else "Cancel")

    def draw(self, view: View, names: Names) -> None:
        network, chosen = view.request.frame.network, view.request.parameters
        if chosen is None:
            titles = ["first principal direction", "second principal direction"]
        else:
            titles = [names.of(part_of(network, index)) for index in chosen]
        self.plot.across.describe(titles[0])
        self.plot.up.describe(titles[1])
        self.plot.draw(view)
        self.colours.show_scale(self.plot.losses, self.plot.picture.opacity())
        self._key.show_entries(self.plot.key())
        flat = "The loss is the same all over this map." * self.plot.losses.flat
        self.note.setText(" ".join(filter(None, [flat, _reading(view), view.landscape.note])))


def _reading(view: View) -> str:
    frame, (first, second) = view.request.frame, view.landscape.explained
    others = frame.network.parameters.size - 2
    if view.request.parameters is None:
        if not first:
            return "There is no path yet, so these directions are random. Press Space to train."
        return (
            f"These two directions explain {first + second:.1%} of the path, and the first alone "
            f"{first:.1%}.{' The rest lies off this plane.' * (first + second < 0.9995)}"
        )
    if view.race:
        held = " The other parameters stay as now." * bool(others)
        return f"Each step uses all the rows. Click the map to start from there.{held}"
    if not others:
        return "These are the network's only parameters, so this is its whole landscape."
    subject = "parameter is" if others == 1 else f"{others:,} parameters are"
    held = f"The other {subject} held still."
    if not frame.end:
        return f"{held} Press Space to train and see the path."
    return f"{held} The path was taken with other values, so it need not follow this slope."
