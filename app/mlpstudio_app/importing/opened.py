"""The table behind the open work, remembered so that its preview can be shown again."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject

from mlpstudio.data.dataset import Schema
from mlpstudio.tables.table import Progress
from mlpstudio_app.importing.draft import Draft, Reader
from mlpstudio_app.state.document import Document


class OpenedTable(QObject):
    """It keeps the choices and not the cells, which would double the memory in use. Notes can
    quote rows that were left out, so they stay out of network files."""

    def __init__(
        self, document: Document, schema: Schema, read: Reader, draft: Draft, notes: Sequence[str]
    ) -> None:
        super().__init__(document)
        self._origin, self.read, self.notes = schema.origin, read, notes
        self.draft: Callable[[Progress], Draft] = draft.repeatable(read)

    @classmethod
    def behind(cls, document: Document) -> "OpenedTable | None":
        origin = document.model.dataset.schema.origin
        return next((each for each in document.findChildren(cls) if each._origin is origin), None)
