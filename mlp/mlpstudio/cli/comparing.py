"""What the cv and compare commands share."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlpstudio.arrays import known
from mlpstudio.cli.design import add_design_options, model_from
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import catching_interrupt, progress_bar
from mlpstudio.comparison import Comparison, WorkerPool
from mlpstudio.comparison.standings import Standing
from mlpstudio.comparison.tables import run_record, run_rows
from mlpstudio.errors import SettingError
from mlpstudio.files.atomic import check_writable, replacing, same_file
from mlpstudio.files.exports.spreadsheet_text import as_text_cell, write_csv
from mlpstudio.model import Model


def add_shared_options(parser: Parser) -> None:
    parser.add_argument("--consecutive", action="store_true", help="unshuffled blocks as folds")
    parser.add_argument("--workers", type=int, metavar="N", help="how many processes to use")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.csv", help="save every run")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_design_options(parser)


def design_from(options: Namespace) -> Model:
    if options.output:
        _check_output(options)
    model = model_from(options, afresh=True)
    if options.epochs is None:
        return model
    return model.under(model.project.edit({"stopping": {"epochs": options.epochs}}))


def _check_output(options: Namespace) -> None:
    path = options.output
    check_writable(path)
    if path.suffix.lower() != ".csv":
        raise SettingError("output", "the results are CSV, so the name should end in .csv")
    for source in Path(options.data), options.validation:
        if source and same_file(path, source):
            raise SettingError("output", f"it would overwrite the data in {path}")


def carry_out(comparison: Comparison, options: Namespace) -> int:
    """Run it, save it and return the exit status. Ctrl+C keeps the runs that have finished."""
    pool = None if options.workers is None else WorkerPool(options.workers)
    try:
        with catching_interrupt() as interrupted:
            runner = comparison.start(pool)
            with progress_bar(f"{comparison.plan.runs} runs", 1, lambda: runner.progress):
                while not (runner.done or interrupted.is_set()):
                    runner.poll(0.05)
            runner.cancel()
    finally:
        if pool is not None:
            pool.close()
    if options.output and comparison.results:
        with replacing(options.output) as file:
            write_csv(file, ([_cell(value) for value in row] for row in run_rows(comparison)))
    return 0 if comparison.finished else 130


def _cell(value: object) -> object:
    return as_text_cell(value) if isinstance(value, str) else value


def overview(comparison: Comparison) -> dict[str, Any]:
    return {
        "data": comparison.rows.dataset.schema.name,
        "metric": comparison.metric,
        "finished": comparison.finished,
        "verdict": comparison.verdict(),
        "notes": comparison.notes(),
    }


def summary(comparison: Comparison, standing: Standing) -> dict[str, Any]:
    metric = comparison.metric
    figures = {metric: "score", "loss": "loss", f"train_{metric}": "train_score"}
    return {
        "mean": {name: known(standing.estimate(figure).mean) for name, figure in figures.items()},
        "interval": [known(end) for end in standing.score.interval],
        "failed": standing.failures,
        "runs": [run_record(comparison, result) for result in standing.runs],
    }


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [
        "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in cells
    ]
