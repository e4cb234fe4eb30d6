"""The line that says that a run starts from typed weights, with the way back to random ones."""

from mlpstudio_app.designer.form import Section
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import label

NAME = "network.initializer.random"  # so that a lesson locks it with the starting weights


def add_typed_weights(section: Section) -> None:
    document = section.document
    button = Button(
        "Use random", "Start again from random weights; Undo brings yours back.", "link"
    )
    button.setObjectName(NAME)
    button.clicked.connect(lambda: section.attempt(NAME, document.start_at_random))
    text = label("Starts from typed weights", "muted")
    section.add(row(text, 1, button), NAME, lambda _: document.has_typed_start)
    document.weights_edited.connect(section.refresh)
