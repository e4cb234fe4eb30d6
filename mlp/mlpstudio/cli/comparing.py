"""What the cv and compare commands share."""

from argparse import Namespace
from typing import Any, get_args

from mlpstudio.arrays import finite_or_none
from mlpstudio.cli.design import add_design_options, model_from
from mlpstudio.cli.output import add_output_options, check_csv_output, say_written, tables_named
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import catching_interrupt, progress_bar
from mlpstudio.comparison import Comparison, WorkerPool
from mlpstudio.comparison.plan import RankBy
from mlpstudio.comparison.standings import Standing
from mlpstudio.comparison.tables import figure_names, run_record, run_rows
from mlpstudio.files.guard import Guard, outcome
from mlpstudio.files.results import write_table
from mlpstudio.model import Model


def add_shared_options(parser: Parser) -> None:
    parser.add_argument("--consecutive", action="store_true", help="unshuffled blocks as folds")
    parser.add_argument(
        "--rank-by", choices=get_args(RankBy), help="the measure to score by, instead of the usual"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="how many processes to use")
    add_output_options(parser, "FILE.csv", "save every run")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_design_options(parser)


def design_from(options: Namespace) -> Model:
    if options.output:
        check_csv_output(options, Guard(inputs=tables_named(options), force=options.force))
    model = model_from(options, afresh=True)
    if options.epochs is None:
        return model
    return model.under(model.project.edit({"stopping": {"epochs": options.epochs}}))


def carry_out(comparison: Comparison, options: Namespace) -> int:
    """Run it, save it and return the exit status. Ctrl+C keeps the runs that have finished."""
    guard = Guard(comparison.rows.dataset.schema, force=options.force)
    if options.output:
        guard.check(options.output)
    pool, done = None if options.workers is None else WorkerPool(options.workers), ""
    try:
        with catching_interrupt() as interrupted:
            runner = comparison.start(pool)
            with progress_bar(f"{comparison.plan.runs} runs", 1, lambda: runner.progress):
                while not (runner.done or interrupted.is_set()):
                    runner.poll(0.05)
                runner.cancel()
                if options.output and comparison.results:
                    done = outcome(options.output)
                    write_table(run_rows(comparison), options.output, guard)
    finally:
        if pool is not None:
            pool.close()
    if done:
        say_written(options, f"{done} {options.output}")
    return 0 if comparison.finished else 130


def overview(comparison: Comparison) -> dict[str, Any]:
    return {
        "data": comparison.rows.dataset.schema.name,
        "metric": comparison.metric,
        "finished": comparison.finished,
        "verdict": comparison.verdict(),
        "notes": comparison.notes(),
    }


def summary(comparison: Comparison, standing: Standing) -> dict[str, Any]:
    figures = figure_names(comparison)
    return {
        "mean": {
            name: finite_or_none(standing.estimate(figure).mean) for name, figure in figures.items()
        },
        "interval": [finite_or_none(end) for end in standing.score.interval],
        "failed": standing.failures,
        "runs": [run_record(comparison, result) for result in standing.runs],
    }
