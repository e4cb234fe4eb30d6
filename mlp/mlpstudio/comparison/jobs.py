"""Sharing runs out into jobs. The number of workers plays no part, so it cannot sway a result."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from mlpstudio.comparison.folds import Rows
from mlpstudio.comparison.runs import Job, Run
from mlpstudio.project import Project

# Work is counted in multiplications.
STEP_OVERHEAD = 150_000  # what the NumPy calls of one step cost, however small the network
WORTH_STACKING = 200_000  # per member and step; beyond it, a stack is no quicker
STACK_WORK = 3_000_000  # per step; beyond it, a stack falls out of the CPU's cache
STACK_VALUES = 4_000_000  # every member holds its own copy of the rows
LARGEST_STACK = 40
WORK_PER_SECOND = 1e10
_OF_EACH_MEMBER = {
    "network": {"seed", "initializer", "bias_initializer"},
    "training": {
        "learning_rate",
        "l1",
        "l2",
        "input_penalty",
        "schedule",
        "schedule_epochs",
        "schedule_factor",
    },
}


class _Cost(NamedTuple):
    steps: int
    work: int  # of one step
    values: int  # in the prepared rows


def _cost(project: Project, rows: Rows) -> _Cost:
    schema, count = rows.dataset.schema, len(rows.split.train)
    inputs = sum(len(column.categories) or 1 for column in schema.inputs)
    inputs += project.data.ramps * sum(column.kind == "number" for column in schema.inputs)
    hidden = (layer.units for layer in project.network.hidden)
    shape = inputs, *hidden, len(schema.classes or schema.targets)
    parameters = sum((before + 1) * after for before, after in pairwise(shape))
    batch = min(project.training.batch_size or count, count)
    work = (parameters + 40 * sum(shape)) * batch + 20 * parameters
    steps = max(project.stopping.epochs, 1) * math.ceil(count / batch)
    return _Cost(steps, work, len(rows.dataset) * sum(shape))


def _kind(project: Project) -> Hashable:
    """Runs can share a job if they differ only in what each member of a stack has of its own."""
    return project.model_dump_json(exclude=_OF_EACH_MEMBER)


def share_out(runs: Sequence[Run], blank: Job) -> list[Job]:
    """Copies of `blank` that hold these runs, the longest first so that workers end together."""
    alike = defaultdict(list)
    for run in runs:
        alike[_kind(run.project)].append(run)
    jobs = []
    for members in alike.values():
        steps, work, values = _cost(members[0].project, blank.rows)
        largest = max(min(LARGEST_STACK, STACK_WORK // work, STACK_VALUES // values), 1)
        count = math.ceil(len(members) / (largest if work <= WORTH_STACKING else 1))
        if len(alike) == 1 and count % 2 and len(members) >= max(16, count + 1):
            count += 1  # nearly every computer has an even number of cores
        for start, end in pairwise(len(members) * part // count for part in range(count + 1)):
            size = end - start
            overhead = STEP_OVERHEAD * min(size, 2)
            seconds = steps * (overhead + size * work) / WORK_PER_SECOND
            jobs.append(replace(blank, runs=tuple(members[start:end]), seconds=seconds))
    return sorted(jobs, key=lambda job: -job.seconds)
