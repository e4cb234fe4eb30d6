"""What rows can be split by, as the preview and the designer both offer it."""

from collections.abc import Iterable

from mlpstudio.data.source import SplitKind
from mlpstudio_app.widgets.controls import Option

_NO_COLUMN = {
    "time": Option(None, "Order of the rows", "The last rows of the table are the latest."),
    "group": Option(None, "Copies of a row", "Rows with the same inputs stay together."),
}


def split_by_options(kind: SplitKind, columns: Iterable[str]) -> list[Option]:
    return [_NO_COLUMN.get(kind, _NO_COLUMN["group"]), *(Option(name, name) for name in columns)]
