"""A page of the lesson editor: controls with their names beside them."""

from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QWidget

from mlpstudio_app.widgets.controls import Check
from mlpstudio_app.widgets.text import describe, label


def text_box() -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setMinimumHeight(48)
    return box


class Fields(QWidget):
    def __init__(self, *fields: tuple[str, QWidget, str]) -> None:
        super().__init__()
        self.form = QFormLayout(self)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field in fields:
            self.add(*field)

    def add(self, name: str, control: QWidget, about: str) -> None:
        describe(control, control.text() if isinstance(control, Check) else name, about)
        self.form.addRow(label(name, "muted"), control)
