"""The hidden layers as cards to add, change, duplicate, remove and drag into order."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from mlpstudio.nn.layer import MAX_UNITS, LayerDesign
from mlpstudio_app.designer.pictures import activation_options
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button, Choice, NumberBox
from mlpstudio_app.widgets.text import describe, label

GAP = 4
COUNTABLE = 3  # with more layers than this, the cards are numbered
FIRST_LAYER = LayerDesign(units=4, activation="tanh")


class Grip(Button):
    dragged = Signal(int)  # pixels from where the drag began
    dropped = Signal(int)  # places moved

    def __init__(self, card: QWidget) -> None:
        about = "Drag to reorder the layers, or press Up or Down."
        super().__init__("Move layer", about, "quiet", "grip", 14)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        self.setFixedWidth(16)
        self._card, self._start = card, 0.0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.globalPosition().y()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.dragged.emit(round(event.globalPosition().y() - self._start))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        distance = event.globalPosition().y() - self._start
        self.dropped.emit(round(distance / (self._card.height() + GAP)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.dropped.emit(-1 if event.key() == Qt.Key.Key_Up else 1)
        else:
            super().keyPressEvent(event)


class LayerCard(QFrame):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.setObjectName("layer")
        self.grip = Grip(self)
        self.number = label(str(number), "small")
        self.number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.number.setMinimumWidth(14)
        self.units = NumberBox(1, MAX_UNITS, whole=True)
        self.units.setFixedWidth(62)
        describe(self.units, "Units", "How many neurons this layer has.")
        self.activation = Choice()
        describe(self.activation, "Activation", "The bend that each neuron gives its weighted sum.")
        self.duplicate = Button(
            "Duplicate layer", "Add a copy of this layer.", "quiet", "duplicate"
        )
        self.remove = Button("Remove layer", "Remove this layer.", "quiet", "remove")
        self.dropout = NumberBox(0, 0.95, step=0.05, lowest_means="none")
        describe(self.dropout, "Dropout", "The share of units silenced at random in each step.")
        dropout_row = row(label("Dropout", "muted"), (self.dropout, 1))
        dropout_row.setContentsMargins(21, 0, 54, 0)
        self._dropout_row = holding(dropout_row)
        top = row(
            self.grip,
            self.number,
            self.units,
            (self.activation, 1),
            self.duplicate,
            self.remove,
            spacing=3,
        )
        for control in (
            self.grip,
            self.units,
            self.activation,
            self.duplicate,
            self.remove,
            self.dropout,
        ):
            control.setAccessibleDescription(f"Hidden layer {number}")
        self.setLayout(column(top, self._dropout_row, spacing=3, margin=3))

    def show_design(self, design: LayerDesign, with_dropout: bool) -> None:
        self.units.show_value(design.units)
        self.activation.offer(activation_options(theme.colours))
        self.activation.show_value(design.activation)
        self.dropout.show_value(design.dropout)
        self._dropout_row.setVisible(with_dropout)

    def values(self) -> dict[str, object]:
        return {
            "units": int(self.units.value()),
            "activation": self.activation.value,
            "dropout": self.dropout.value(),
        }


class LayerStack(QWidget):
    edited = Signal(str, object)  # what to call the edit, and the new list of layers

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[LayerCard] = []
        self._layers: list[object] = []
        self.add = Button("Add hidden layer", "Add a layer before the output.", "dashed", "add")
        self.add.clicked.connect(self._append)
        self._column = column(self.add, spacing=GAP)
        self.setLayout(self._column)

    def show_layers(self, layers: Sequence[LayerDesign], unfolded: bool) -> None:
        # Cards are reused, so the one being typed in keeps the focus.
        while len(self.cards) < len(layers):
            self._add_card()
        while len(self.cards) > len(layers):
            card = self.cards.pop()
            self._column.removeWidget(card)
            card.hide()
            card.deleteLater()
        self._layers = list(layers)
        for card, design in zip(self.cards, layers):
            card.show_design(design, unfolded or any(layer.dropout for layer in layers))
            card.number.setVisible(len(layers) > COUNTABLE)

    def _add_card(self) -> None:
        index, card = len(self.cards), LayerCard(len(self.cards) + 1)
        card.units.valueChanged.connect(partial(self._change, index, "Change units"))
        card.activation.activated.connect(partial(self._change, index, "Change activation"))
        card.dropout.valueChanged.connect(partial(self._change, index, "Change dropout"))
        card.duplicate.clicked.connect(lambda: self._splice("Duplicate layer", index, 2))
        card.remove.clicked.connect(lambda: self._splice("Remove layer", index, 0))
        card.grip.dragged.connect(partial(self._follow_drag, index))
        card.grip.dropped.connect(partial(self._move, index))
        self._column.insertWidget(index, card)
        before = self.cards[-1].dropout if self.cards else self.add.previousInFocusChain()
        for control in (
            card.grip,
            card.units,
            card.activation,
            card.duplicate,
            card.remove,
            card.dropout,
        ):
            if before is not None and before.window() is control.window():
                QWidget.setTabOrder(before, control)
            before = control
        self.cards.append(card)

    def _append(self) -> None:
        self.edited.emit("Add layer", [*self._layers, (self._layers or [FIRST_LAYER])[-1]])

    def _change(self, index: int, text: str, _: object) -> None:
        layers = self._layers.copy()
        layers[index] = self.cards[index].values()
        self.edited.emit(text, layers)

    def _splice(self, text: str, index: int, copies: int) -> None:
        layers = self._layers.copy()
        layers[index : index + 1] = [layers[index]] * copies
        self.edited.emit(text, layers)

    def _follow_drag(self, index: int, pixels: int) -> None:
        dragged = self.cards[index]
        pitch = dragged.height() + GAP
        top = min(max(index * pitch + pixels, 0), (len(self.cards) - 1) * pitch)
        order = [card for card in self.cards if card is not dragged]
        order.insert(round(top / pitch), dragged)
        for place, card in enumerate(order):
            card.move(0, top if card is dragged else place * pitch)
        dragged.raise_()

    def _move(self, index: int, places: int) -> None:
        self._follow_drag(index, 0)
        place = min(max(index + places, 0), len(self.cards) - 1)
        if self.cards[index].grip.hasFocus():
            self.cards[place].grip.setFocus()
        layers = self._layers.copy()
        layers.insert(place, layers.pop(index))
        self.edited.emit("Move layer", layers)
