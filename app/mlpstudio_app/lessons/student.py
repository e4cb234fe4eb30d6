"""The name that a hand-in carries."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from mlpstudio.lessons.progress import MAX_NAME
from mlpstudio_app.theme import zoomed
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import describe, label

TO_HAND_IN = "It goes into the file and its name, so that your teacher knows whose work it is."
TO_BEGIN = "This lesson gives everyone numbers of their own, so the name cannot be changed later."


class NameDialog(QDialog):
    def __init__(self, parent: QWidget, known: str, why: str, otherwise: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your name")
        self.name = QLineEdit(known, maxLength=MAX_NAME, placeholderText="First and last name")
        describe(self.name, "Your name", why)
        self.name.selectAll()
        self.ok, other = Button("OK", "Use this name.", "primary"), Button(otherwise, otherwise)
        words = label("What is your name?", "title"), label(why, "muted", wrap=True)
        self.setLayout(column(*words, self.name, row(1, other, self.ok), spacing=9, margin=14))
        self.setFixedWidth(zoomed(380))
        self.ok.setEnabled(bool(known))
        self.name.textChanged.connect(lambda text: self.ok.setEnabled(bool(text.strip())))
        self.name.returnPressed.connect(self.ok.click)
        self.ok.clicked.connect(self.accept)
        other.clicked.connect(self.reject)

    def ask(self) -> str:
        """Empty if none was given."""
        name = " ".join(self.name.text().split()) if self.exec() else ""
        self.deleteLater()
        return name
