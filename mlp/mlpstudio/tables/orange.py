"""The kinds and roles that Orange writes into a table's header."""

import re

from mlpstudio.tables.grid import Grid, Row
from mlpstudio.tables.table import Kind, Role

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical", "s", "string", "text"), "category"),
    **dict.fromkeys(("t", "time"), "date"),
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "ignored"),
}
_PREFIXED = re.compile(r"([cmi]?)([CDST]?)#(\w.*)")


def read_header(head: list[Row], grid: Grid) -> int:
    """Put what the header declares into `grid`, and count its rows below the names."""
    if not grid.may_be_orange:
        return 0
    types = [cell.strip() for cell in head[1]] if len(head) > 1 else []
    # A type can also be a list of the labels, parted by spaces.
    known = all(cell in _KINDS or not cell or " " in cell for cell in types)
    flags = [cell.split() for cell in head[2]] if len(head) > 2 else []
    # Without any role that row is blank, and so already gone.
    has_flags = bool(flags) and all(f in _ROLES or "=" in f for cell in flags for f in cell)
    if not known or not (has_flags or any(cell in _KINDS for cell in types)):
        _read_prefixes(head[0], grid)
        return 0
    grid.header = True
    grid.kinds = {i: _KINDS.get(cell, "category") for i, cell in enumerate(types) if cell}
    if has_flags:
        grid.roles = {i: _ROLES[f] for i, cell in enumerate(flags) for f in cell if f in _ROLES}
    grid.notes.append("The rows below the names are read as Orange's kinds and roles.")
    return 1 + has_flags


def _read_prefixes(names: Row, grid: Grid) -> None:
    """The one-row form: cD#iris is a class that is discrete."""
    for i, name in enumerate(names):
        if (match := _PREFIXED.fullmatch(name)) and (match[1] or match[2]):
            role, kind, names[i] = match.groups()
            if role:
                grid.roles[i] = _ROLES[role]
            if kind:
                grid.kinds[i] = _KINDS[kind.lower()]
