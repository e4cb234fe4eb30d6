"""The registry of built-in data, and the settings that choose and prepare a data set."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.registry import Registered, Registry
from mlpstudio.spec import Seed, Spec

Extra = Literal["squares", "product", "sines"]
MAX_GENERATED_ROWS = 1_000_000
MAX_GENERATED_CLASSES = 8


class Source(Registered):
    # Which of rows, noise and classes it heeds, each with its usual value.
    adjustable: ClassVar[dict[str, float]] = {}
    # A network that learns it: hidden units, then whatever differs from `presets.USUAL_START`.
    start: ClassVar[dict[str, Any]]

    def __init__(self, settings: "DataSettings") -> None:
        self.settings = settings

    @classmethod
    def class_count(cls) -> int:
        """How many classes it has with its usual settings; 0 for regression."""
        return len(cls(DataSettings.checked(cls.adjustable)).make().schema.classes)

    def make(self) -> Dataset:
        raise NotImplementedError

    def ideal(self, x: Array) -> Array | None:
        """What a model that knew the recipe would answer: class probabilities, shaped
        (rows, classes), or noise-free targets. None if there is no recipe."""
        return None


SOURCES = Registry[Source]("data")


class DataSettings(Spec):
    source: Annotated[str, AfterValidator(SOURCES.known)] | None = None  # None: the user's own
    rows: int = Field(default=400, ge=2 * MAX_GENERATED_CLASSES, le=MAX_GENERATED_ROWS)
    noise: float = Field(default=0.0, ge=0, le=100)  # a standard deviation, in the data's units
    classes: int = Field(default=2, ge=2, le=MAX_GENERATED_CLASSES)
    seed: Seed = 0
    validation_share: float = Field(default=0.25, ge=0, le=0.9)
    test_share: float = Field(default=0.0, ge=0, le=0.5)
    scale: bool = True
    extras: tuple[Extra, ...] = ()

    def recipe(self) -> tuple[object, ...]:
        """Equal recipes give equal rows."""
        if self.source is None or not SOURCES[self.source].adjustable:
            return (self.source,)
        return self.source, self.rows, self.noise, self.classes, self.seed

    def maker(self) -> Source | None:
        return None if self.source is None else SOURCES[self.source](self)
