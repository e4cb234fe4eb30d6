"""The rows of a data set as a table again, for choosing other columns without their file."""

from dataclasses import replace

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Input
from mlpstudio.tables.frames import table_of
from mlpstudio.tables.table import ReadOptions, Table


def table_from(dataset: Dataset, rows: slice, options: ReadOptions) -> Table:
    """Its inputs, its targets and the codes of its split keys, in the first table's order."""
    schema = dataset.schema
    named = {key.name: dataset.split_values(key.name)[rows] for key in schema.split_keys}
    for column, values in zip(schema.inputs, np.asarray(dataset.x)[rows].T):
        named[column.name] = _raw(column, values)
    targets = [np.array(schema.classes, object)[dataset.y]] if schema.classes else dataset.y.T
    named |= {name: values[rows] for name, values in zip(schema.targets, targets)}
    ordered = [(name, named[name]) for name in schema.origin.columns if name in named]
    # Codes for missing were taken out at the first reading, and the numbers that are left are real.
    options = options.edit({"missing_codes": {"*": ()} | options.missing_codes})
    table = table_of(ordered, schema.name, options)
    # New rows will be spelled as the first table was.
    first = {column.name: column for column in schema.inputs}
    columns = (
        replace(each, unit=first[each.name].unit, spelling=first[each.name].spelling)
        if each.name in first and first[each.name].kind == each.kind
        else each
        for each in table.columns
    )
    return replace(table, columns=tuple(columns))


def with_files_of(earlier: Dataset, dataset: Dataset) -> Dataset:
    """Rows that came by way of `table_from` keep their first table guarded."""
    origin = dataset.schema.origin.model_copy(update={"files": earlier.schema.origin.files})
    return replace(dataset, schema=dataset.schema.model_copy(update={"origin": origin}))


def _raw(column: Input, values: Array) -> Array:
    if column.kind == "category":
        names = np.array([*column.categories, None], object)
        texts: Array = names[np.nan_to_num(values, nan=-1).astype(int)]
        return texts
    return np.round(values * 86_400_000).astype("M8[ms]") if column.kind == "date" else values
