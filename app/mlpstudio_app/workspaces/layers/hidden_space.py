"""The rows and the input grid at two places in the network, side by side."""

import numpy as np

from mlpstudio.analysis.hidden_space import HiddenSpace, Space, output_border, shows_border
from mlpstudio.analysis.pictures.codes import code_place, has_map
from mlpstudio.analysis.sample import Sample
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.picture_map import RowMap
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card, column, splitter
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.text import ElidedLabel, describe
from mlpstudio_app.workspace import Workspace
from mlpstudio_app.workspaces.layers.naming import layer_details


class SpacePlot(RowMap):
    def __init__(self) -> None:
        super().__init__("Hidden space")
        self.grid: Curve = self.add(Curve())
        self.grid.setZValue(-1)
        self.border: Curve = self.add(Curve())
        self.space: Space | None = None

    def prepare(self, sample: Sample) -> None:
        self.space = None
        self.show_sample(sample)

    def draw(self, space: Space, network: Network) -> None:
        self.network = network
        if space is self.space:
            return
        self.space = space
        self.move_rows(space.points, network)
        # Far outside the plot a line only costs time.
        lows, highs = np.array(self.bounds).T
        lines = space.lines.clip(lows - 20 * (highs - lows), highs + 20 * (highs - lows))
        gaps = np.full((len(lines), 1, 2), np.nan)
        x, y = np.concatenate([lines, gaps], axis=1).reshape(-1, 2).T
        stroke = pen(theme.colours.faint, 1 / theme.zoom)
        self.grid.setData(x, y, pen=stroke, antialias=True, connect="finite")
        if self.border.isVisible() and self.bounds:
            x, y = output_border(self.sample.model, network, self.bounds).T
            self.border.setData(x, y, pen=pen(theme.colours.text, 1.3), connect="pairs")


class SpaceCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.place, self.plot, self.note = Choice(), SpacePlot(), ElidedLabel("small")
        self._key = Legend()
        describe(self.place, "Layer", "Where in the network to look at the data.")
        self.header.addWidget(self.place, 1)
        self.body.addWidget(self.note)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self._key)

    def prepare(self, sample: Sample, usual: int) -> None:
        """The chosen place stays while the depth does."""
        model, network = sample.model, sample.model.network
        titles = ["Inputs", *layer_details(network)]
        place = self.place.value if self.place.count() == len(titles) else usual
        self.place.offer(Option(at, title) for at, title in enumerate(titles))
        self.place.show_value(place)
        self._names = Names(sample.model)
        self.plot.prepare(sample)
        self.plot.decodes = has_map(model) and place == code_place(network)
        entries = self.plot.colours.key(len(sample.rows))
        if not model.dataset.schema.image_shape:
            entries.append(Entry("input grid", pen(theme.colours.faint)))
        self.plot.border.setVisible(shows_border(model, place))
        if shows_border(model, place):
            entries.append(Entry("the output's border", pen(theme.colours.text, 1.3)))
        self._key.show_entries(entries + [Entry("point anywhere to decode")] * self.plot.decodes)

    def draw(self, space: Space, network: Network) -> None:
        place = self.place.value
        units = network.shape[place]
        if space.projected:
            axes = ["first direction", "second direction"]
            note = f"{units:,} dimensions as two, with {space.explained:.0%} of the variance"
        else:
            axes = [*(self._names.neuron(place - 1, unit) for unit in range(units)), ""]
            note = "The values themselves"
        scaled = place == 0 and self.plot.sample.model.project.data.scale
        self.note.setText(note + ", after scaling" * scaled)
        where = f"layer {place}" if place < len(network.layers) else "the output"
        self.title.setText(f"After {where}" if place else "As the data enters")
        self.plot.across.describe(axes[0])
        self.plot.up.describe(axes[1])
        if self.plot.space is None:
            self.plot.up.setStyle(showValues=units > 1)
        self.plot.draw(space, network)


class HiddenSpacePage(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cards = SpaceCard(), SpaceCard()
        halves = ((card, 50) for card in self.cards)
        self.setLayout(column(splitter("layers.space", False, *halves)))
        for card in self.cards:
            card.place.activated.connect(self.start_afresh)

    def prepare(self, model: Model) -> None:
        self.spaces = HiddenSpace(model)
        network = model.network
        last = code_place(network) if model.dataset.reproduces else len(network.layers) - 1
        for card, place in zip(self.cards, (0, max(last, 1))):
            card.prepare(self.spaces.sample, place)

    def draw(self, frame: Frame) -> None:
        spaces = self.spaces.through(frame.network, [card.place.value for card in self.cards])
        for card, space in zip(self.cards, spaces):
            card.draw(space, frame.network)
