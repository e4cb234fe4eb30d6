"""mlp-studio inspect"""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from mlpstudio.cli.parser import Parser
from mlpstudio.cli.reading import (
    add_plan_options,
    add_reading_options,
    plan_from,
    printable,
    table_from,
)
from mlpstudio.data.from_table import dataset_from
from mlpstudio.data.source import DataSettings
from mlpstudio.data.split_choice import proposed_split, split_reason
from mlpstudio.errors import StudioError
from mlpstudio.plurals import counted
from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import Table
from mlpstudio.tables.trouble import Examined, examined_keeping


def add_options(parser: Parser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="a text table or a workbook")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_plan_options(parser)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    table = table_from(options.table, options, read_table)
    plan = plan_from(table, options)
    examined = examined_keeping(table, plan, options.keep, options.inputs is not None)
    report = _report(table, examined)
    print(json.dumps(report, indent=2) if options.json else _in_words(report))
    return 0


def _report(table: Table, examined: Examined) -> dict[str, Any]:
    columns, plan = [], examined.plan
    for column, role, reason in zip(table.columns, plan.roles, plan.reasons):
        facts = {"name": column.name, "kind": column.kind, "role": role, "missing": column.missing}
        if column.kind == "number":
            facts["mean"] = column.mean
        if column.kind == "category":
            facts["categories"] = len(column.categories)
        columns.append(facts | {"reason": reason})
    task = "classification" if plan.classify else "regression"
    return {
        "name": table.name,
        "rows": table.rows,
        "task": task if "target" in plan.roles else None,
        "split": _split(examined),
        "sheets": table.sheets,
        "options": table.options.model_dump(exclude={"kinds", "literal"}),
        "notes": [*table.notes, *examined.notes()],
        "columns": columns,
    }


def _split(examined: Examined) -> dict[str, Any] | None:
    """None for a table that cannot be learned from as it stands."""
    try:
        dataset, _ = dataset_from(examined.table, examined.plan, as_typed=examined.as_typed)
    except StudioError:
        return None
    kind, by, _ = proposed_split(dataset)
    reason = split_reason(dataset, DataSettings(split=kind, split_by=by))
    return {"kind": kind, "by": by, "reason": reason}


def _in_words(report: dict[str, Any]) -> str:
    cells = [["", "column", "kind", "role", "missing", "values", ""]]
    for number, column in enumerate(report["columns"], 1):
        count = column.get("categories")
        values = counted(count, "category", "categories") if count else ""
        if column.get("mean") is not None:
            values = f"mean {column['mean']:.6g}"
        facts = [column[key] for key in ("name", "kind", "role", "missing")]
        cells.append([str(cell) for cell in (number, *facts, values, column["reason"])])
    widths = [max(map(len, column)) for column in zip(*cells)]
    task = report["task"] or "nothing to predict"
    lines = [f"{report['name']}: {report['rows']:,} rows, {len(cells) - 1:,} columns, {task}"]
    lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    split = report["split"] and report["split"]["reason"]
    return "\n".join(map(printable, filter(None, [*lines, *report["notes"], split])))
