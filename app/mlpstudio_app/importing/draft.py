"""A table on its way in: the reader's guesses, with whatever the user has overruled."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from mlpstudio.data.dataset import Dataset
from mlpstudio.data.from_table import dataset_from
from mlpstudio.data.to_table import with_files_of
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.tables.plan import Plan, propose
from mlpstudio.tables.table import Progress, ReadOptions, Role, Table
from mlpstudio.tables.trouble import Examined, Trouble, examine
from mlpstudio_app.importing.split_row import SplitChoices

Reader = Callable[[ReadOptions, Progress], Table]
SCANNED_ROWS = 20_000


@dataclass(frozen=True)
class Draft:
    """Choices are kept by column name, so they outlast a new reading of the file."""

    table: Table
    options: ReadOptions = field(default_factory=ReadOptions)
    targets: tuple[str, ...] | None = None
    roles: dict[str, Role] = field(default_factory=dict)
    classify: bool | None = None
    split: SplitChoices = field(default_factory=SplitChoices)
    as_typed: frozenset[str] = frozenset()  # the columns that keep their wild values

    def reread(self, read: Reader, changes: dict[str, Any], progress: Progress) -> "Draft":
        if "sheet" in changes:  # another sheet is another table
            options = ReadOptions.checked(changes)
            return Draft(read(options, progress), options)
        options = self.options.edit(changes)
        return replace(self, table=read(options, progress), options=options)

    def repeatable(self, read: Reader) -> Callable[[Progress], "Draft"]:
        """A way to read the file again with the same choices, which does not hold the table."""
        choices = {name: value for name, value in vars(self).items() if name != "table"}
        return lambda progress: Draft(read(choices["options"], progress), **choices)

    def plan(self) -> Plan:
        names = [column.name for column in self.table.columns]
        targets = [at + 1 for at, name in enumerate(names) if name in (self.targets or ())]
        plan = propose(self.table, targets or None)
        roles, reasons = list(plan.roles), list(plan.reasons)
        for at, name in enumerate(names):
            if at + 1 not in targets and self.roles.get(name, roles[at]) != roles[at]:
                roles[at], reasons[at] = self.roles[name], "Your choice."
        classify = plan.classify if self.classify is None else self.classify
        return Plan(tuple(roles), classify, tuple(reasons), self.split.by)

    def examined(self) -> Examined:
        chosen = [name for name, role in self.roles.items() if role == "input"]
        return examine(self.table, self.plan(), chosen, self.as_typed)

    def overruling(self, troubles: list[Trouble]) -> "Draft":
        """Keeps what these troubles left out, or leaves out what they kept."""
        names = {name for trouble in troubles for name in trouble.columns}
        if troubles[0].kind == "wild":
            return replace(self, as_typed=self.as_typed ^ names)
        role: Role = "input" if troubles[0].left_out else "ignored"
        return replace(self, roles=self.roles | dict.fromkeys(names, role))

    def predicting(self, *names: str) -> "Draft":
        return replace(self, targets=names, classify=None)

    def with_role(self, indices: list[int], role: Role) -> "Draft":
        """Numbers can be predicted together. Any other new target takes the old one's place."""
        plan, columns = self.plan(), self.table.columns
        names = [columns[index].name for index in indices]
        targets = [each.name for each, used in zip(columns, plan.roles) if used == "target"]
        others = [name for name in targets if name not in names]
        if role == "target":
            together = not plan.classify and all(columns[at].kind == "number" for at in indices)
            return self.predicting(*others * together, *names)
        draft = self if others == targets else self.predicting(*others)
        return replace(draft, roles=self.roles | dict.fromkeys(names, role))

    def missing_marks(self, index: int) -> tuple[str, ...]:
        """The texts that were read as missing in one column."""
        gaps = np.isnan(self.table.columns[index].values)
        rows = islice(zip(self.table.cells(), gaps), SCANNED_ROWS)
        return tuple(sorted({row[index].strip() for row, gap in rows if gap} - {""}))

    def build(self, examined: Examined, earlier: Dataset) -> tuple[Model | None, list[str]]:
        """The starting model with notes on it, or None with the reason why there is none.
        If `earlier` came from the same table, its rows that have validated are no test rows."""
        try:
            table, plan, _, as_typed = examined
            seconds = self.split.validation, self.split.test
            dataset, notes = dataset_from(table, plan, *seconds, as_typed=as_typed)
            if table.path is None and table.name == earlier.schema.name:
                dataset = with_files_of(earlier, dataset)
            dataset.inherit_validated(earlier)
            model = Model(dataset, **self.split.keywords())
        except StudioError as error:
            return None, [str(error)]
        model.table_notes = notes
        return model, [note for note in model.notes if note != model.split_reason]
