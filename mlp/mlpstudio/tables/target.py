"""Guesses which column a table is meant to predict."""

import re
from itertools import takewhile

import numpy as np

from mlpstudio.tables.names import ROW_NAME
from mlpstudio.tables.table import Column, Table, name_key

# Strongest first. A weak name counts only on the first or last column.
_TARGET_NAMES = (
    "target|class|label|outcome|classe|clase|klasse|class label",
    "species|diagnosis|survived|churn(ed)?|response|y|attrition|exited|purchased?|(is[ _]?)?fraud",
)
_WEAK_TARGET_NAMES = "type|category|variety|result|status|quality|price"
# In a wide table the order of columns says little, and these are what people model.
_USUAL_AMOUNTS = "(sale |selling |retail |house )?price|salary|wage|profit|mpg|life exp(ectancy)?"
_REMARKS = re.compile(r"\b(comments?|notes?|remarks?)\b")
# These say where or how well something was measured.
_ABOUT_A_VALUE = re.compile(
    r"\b(flags?|source|unc|uncert(ainty)?|(standard|std|margin of) err(or)?|lat|latitude|lon"
    r"|lng|longitude|url)\b|^(\+/?-|±)"
)
_CALENDAR_NAME = re.compile(r"(year|quarter|month|week|day|weekday)([ _](name|number|\(2\)))?")


def likely_targets(table: Table, useful: list[int]) -> tuple[list[int], str]:
    columns = table.columns
    if declared := [i for i, column in enumerate(columns) if column.declared_role == "target"]:
        return declared, "The file marks it as the target."
    keys = {i: name_key(columns[i].name) for i in range(len(columns))}
    # A named target that is empty or constant is still the target: training then says what is
    # wrong with it, instead of quietly learning another column.
    candidates = [i for i in useful if columns[i].kind != "date"]
    for pattern, among in zip(_TARGET_NAMES, (keys, candidates)):
        named = [i for i in among if re.fullmatch(pattern, keys[i])]
        if named and not _is_coordinate(named[-1], keys, candidates):
            return named[-1:], "Its name suggests that it is the target."
    if not candidates:
        return [], ""
    first, last = candidates[0], candidates[-1]
    outputs = [i for i in candidates if re.fullmatch(r"(y|target|output)[ _]?\d+", keys[i])]
    if last in outputs and all(columns[i].kind == "number" for i in outputs):
        return outputs, "Its name suggests that it is a target."
    is_asked = keys[last].endswith("?") and _is_yes_or_no(columns[last])
    for i in (last,) if is_asked else (last, first):
        if re.fullmatch(_WEAK_TARGET_NAMES, keys[i]):
            return [i], "Its name suggests that it is the target."
    answers = [i for i in candidates if _may_be_answer(columns[i])] or candidates
    if _holds_sorted_labels(columns[0]) and not _holds_labels(columns[last]) and _is_unnamed(table):
        return [0], "It sorts the rows into a few classes."
    words = {i: _words(columns[i].name) for i in answers}
    title = _words(table.name.rpartition(".")[0])
    if named := [i for i in answers if title and words[i] == title]:
        return named[-1:], "The file is named after it."
    # A last column of two classes is nearly always the answer, unless it ends a long list of such.
    is_list = len(answers) > 6 and all(_is_yes_or_no(columns[i]) for i in answers[-6:])
    if is_list or not _is_yes_or_no(columns[answers[-1]]):
        subject = _subject(title)
        if named := [i for i in answers if words[i] and _stems(words[i]) <= subject]:
            return named[-1:], "The file is named after it."
        usual = [i for i in answers if re.fullmatch(_USUAL_AMOUNTS, " ".join(words[i]))]
        if usual and len(columns) > 5:
            return usual[-1:], "Its name suggests that it is the target."
    return answers[-1:], "The last usable column is usually the target."


def _may_be_answer(column: Column) -> bool:
    """Not a month, one of hundreds of country codes, a flag, or jottings beside the table."""
    return not (
        _CALENDAR_NAME.fullmatch(name_key(column.name))
        or holds_remarks(column)
        or _ABOUT_A_VALUE.search(name_key(column.name).replace("_", " "))
        or len(column.categories) > min(100, len(column.values) - 1)
        or column.missing > len(column.values) / 2
        or (len(column.categories) == 2 and _is_alike_but_once(column))
    )


def _is_alike_but_once(column: Column) -> bool:
    return len(column.values) > 50 and any((column.values == code).sum() == 1 for code in (0, 1))


def _labels(column: Column) -> int:
    return len(np.unique(column.values[~np.isnan(column.values)][:10_000]))


def _is_yes_or_no(column: Column) -> bool:
    return _labels(column) == 2 < len(column.values)


def _is_unnamed(table: Table) -> bool:
    return table.options.header is False or table.columns[0].name == ROW_NAME


def _holds_labels(column: Column) -> bool:
    is_whole = column.kind != "date" and not (column.values % 1 > 0).any()
    return is_whole and 1 < _labels(column) <= min(10, len(column.values) / 4)


def _holds_sorted_labels(column: Column) -> bool:
    """Each label in one run of rows. Years sort rows too, but are no classes."""
    runs = np.count_nonzero(np.diff(column.values)) + 1
    return _holds_labels(column) and runs == _labels(column) and column.values.max() < 100


def _words(name: str) -> list[str]:
    """Of a name such as SalePrice ($), without its unit."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*?\)|\[.*?\]", " ", name[:200])
    return re.findall(r"[^\W_]+", name_key(spaced))


def _stems(words: list[str]) -> set[str]:
    return {re.sub("(ies|y|s)$", "", word) or word for word in words}


def _subject(words: list[str]) -> set[str]:
    """The words that say what a file is about: sales, in sales_by_region.csv."""
    about = takewhile(lambda word: word not in ("by", "per", "vs", "versus", "against"), words)
    return _stems([word for word in about if len(word) > 2 and not word.isdecimal()])


def _is_coordinate(i: int, keys: dict[int, str], candidates: list[int]) -> bool:
    """In `x, y, colour`, y is a place and not an answer."""
    return keys[i] == "y" and keys.get(i - 1) == "x" and i != candidates[-1]


def holds_remarks(column: Column) -> bool:
    """Among numbers, a "note" is a mark and "comments" a count."""
    return column.kind == "category" and bool(_REMARKS.search(" ".join(_words(column.name))))


def is_calendar(column: Column) -> bool:
    return column.kind == "date" or bool(_CALENDAR_NAME.fullmatch(name_key(column.name)))
