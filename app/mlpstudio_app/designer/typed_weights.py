"""The lines that say that weights were typed or are frozen, each with the way back."""

from mlpstudio.project import SETTINGS
from mlpstudio.training.extras.freezing import frozen_text
from mlpstudio_app.designer.form import Section
from mlpstudio_app.widgets.boxes import holding, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import ElidedLabel, describe, label

NAME = "network.initializer.random"  # so that a lesson locks it with the starting weights
FREEZE = "training.freeze"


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


def add_frozen(section: Section) -> None:
    text, button = ElidedLabel(look="muted"), Button("Unfreeze", "Let everything learn.", "link")
    button.setObjectName("unfreeze")
    button.clicked.connect(lambda: section.change(FREEZE, "Unfreeze", []))
    section.on_refresh(
        lambda model: text.setText(f"Frozen: {frozen_text(model.project.training.freeze)}")
    )
    line, setting = holding(row((text, 1), button)), SETTINGS[FREEZE]
    line.setObjectName(FREEZE)
    describe(line, setting.title, setting.help)
    section.add(line, FREEZE, lambda model: model.project.training.freeze)
