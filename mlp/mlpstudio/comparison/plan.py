"""What a comparison will train: every variant, from every seed, on every fold."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from mlpstudio.comparison.variables import VARIABLES, Variant
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.project import Project
from mlpstudio.spec import Spec

MAX_RUNS = 5000
RankBy = Literal["accuracy", "balanced_accuracy", "loss", "f1", "roc_area"]


def check_run_count(count: int) -> None:
    if count > MAX_RUNS:
        raise StudioError(
            f"That makes {count:,} runs, and a comparison holds at most {MAX_RUNS:,}."
        )


class Place(NamedTuple):
    variant: int
    seed: int  # of the starting weights, shuffling and dropout
    fold: int | None  # counted from 0


class Plan(Spec):
    project: Project
    variants: tuple[Variant, ...] = Field(default=({},), min_length=1)
    seeds: int = Field(default=1, ge=1)  # this many, counting up from the project's
    folds: int | None = Field(default=None, ge=2)  # None: the project's own split
    consecutive: bool = False
    rank_by: RankBy | None = None  # None: the headline score
    without_dropout: bool = False  # the variants leave out the project's dropout

    @model_validator(mode="after")
    def _variants_are_alike(self) -> Self:
        keys = self.variants[0].keys()
        if not keys <= VARIABLES.keys() or any(one.keys() != keys for one in self.variants):
            raise SettingError("variants", "they must all set the same known settings")
        if self.consecutive and not self.folds:
            raise SettingError("consecutive", "it describes folds, so give a number of folds too")
        if self.rank_by == "loss" and self.varies_loss:
            raise SettingError("rank_by", "the variants' losses are not on one scale")
        return self

    @property
    def varies_loss(self) -> bool:
        return not self.variants[0].keys().isdisjoint({"loss", "class_weights"})

    @property
    def varies_size_alone(self) -> bool:
        """Whether layers change size while their dropout, which suits one size, does not."""
        keys = self.variants[0].keys()
        return "dropout" not in keys and not keys.isdisjoint({"hidden", "width"})

    def changes(self, variant: int) -> Variant:
        """The keywords that turn the project into this variant."""
        return self.variants[variant] | ({"dropout": 0} if self.without_dropout else {})

    @property
    def repeats(self) -> int:
        """How many runs each variant has."""
        return self.seeds * (self.folds or 1)

    @property
    def runs(self) -> int:
        return len(self.variants) * self.repeats

    def runs_of(self, variant: int) -> range:
        return range(variant * self.repeats, (variant + 1) * self.repeats)

    def place(self, run: int) -> Place:
        variant, repeat = divmod(range(self.runs)[run], self.repeats)
        offset, fold = divmod(repeat, self.folds or 1)
        seed = (self.project.network.seed + offset) % 2**63
        return Place(variant, seed, fold if self.folds else None)
