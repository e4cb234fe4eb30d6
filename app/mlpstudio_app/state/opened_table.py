"""The table behind the open work, remembered so that its preview can be shown again."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject

from mlpstudio.data.dataset import Origin
from mlpstudio_app.state.document import Document


class OpenedTable(QObject):
    """Notes can quote rows that were left out, so they are kept here and not in network files.
    Every model of one reading shares its `origin`, also through undo."""

    def __init__(
        self, document: Document, origin: Origin, notes: Sequence[str], reopen: Callable[[], object]
    ) -> None:
        super().__init__(document)
        self._origin, self.notes, self.reopen = origin, notes, reopen

    @classmethod
    def behind(cls, document: Document) -> "OpenedTable | None":
        origin = document.model.dataset.schema.origin
        return next((each for each in document.findChildren(cls) if each._origin is origin), None)
