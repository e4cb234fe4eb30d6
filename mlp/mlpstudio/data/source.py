"""The registry of built-in data, and the settings that choose and prepare a data set."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, PictureShape
from mlpstudio.registry import Registered, Registry
from mlpstudio.setting import setting
from mlpstudio.spec import MAX_SEED, Spec

Extra = Literal["squares", "product", "sines"]
SplitKind = Literal["random", "time", "group"]
MAX_GENERATED_ROWS = 1_000_000
MAX_GENERATED_CLASSES = 8


class Source(Registered):
    # Which of rows, noise and classes it heeds, each with its usual value.
    adjustable: ClassVar[dict[str, float]] = {}
    # A network that learns it: hidden units, then whatever differs from `presets.USUAL_START`.
    start: ClassVar[dict[str, Any]]
    image_shape: ClassVar[PictureShape | None] = None  # pictures need no `start`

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
    """A comparison's variants share their rows, so only the preparation can vary."""

    source: Annotated[str, AfterValidator(SOURCES.checked)] | None = setting(
        None, "Data set", "The rows to learn from.", choices=SOURCES, none="your own", compare=False
    )
    rows: int = setting(
        400,
        "Rows",
        "How many rows to generate.",
        ge=2 * MAX_GENERATED_CLASSES,
        le=MAX_GENERATED_ROWS,
        step=50,
        compare=False,
        only_if=lambda data: "rows" in data.adjustable,
    )
    noise: float = setting(
        0.0,
        "Noise",
        "How far chance moves each generated point or target, as a standard deviation.",
        ge=0,
        le=100,
        span=(0, 2),
        step=0.05,
        compare=False,
        only_if=lambda data: "noise" in data.adjustable,
    )
    classes: int = setting(
        2,
        "Classes",
        "How many blobs, rings or spiral arms there are.",
        ge=2,
        le=MAX_GENERATED_CLASSES,
        compare=False,
        only_if=lambda data: "classes" in data.adjustable,
    )
    seed: int = setting(
        0,
        "Data seed",
        "Another seed gives other generated points and another split.",
        ge=0,
        le=MAX_SEED,
        keyword="data_seed",
        compare=False,
    )
    validation_share: float = setting(
        0.25,
        "Validation share",
        "The share of rows held out of training, to judge the network on.",
        ge=0,
        le=0.9,
        step=0.05,
        percent=True,
        compare=False,
    )
    test_share: float = setting(
        0.0,
        "Test share",
        "The share of rows that no training decision sees, for a last honest score.",
        ge=0,
        le=0.5,
        step=0.05,
        percent=True,
        compare=False,
    )
    split: SplitKind = setting(
        "random",  # a table's starting project has the kind that suits it
        "Split",
        "How the held-out rows are chosen, so that they are as new as future rows will be.",
        choices={
            "random": ("At random", "Any rows, with the same share of every class."),
            "time": ("By time", "The latest rows."),
            "group": (
                "By group",
                "Whole groups: all of a subject's rows, or a row and its copies.",
            ),
        },
        compare=False,
    )
    split_by: str | None = setting(
        None,
        "Split by",
        "The column that gives each row's time or group. Without one, time is the order of the "
        "rows, and a group is a row with its copies.",
        compare=False,
        only_if=lambda data: data.split != "random",
    )
    reserve_test: bool = setting(
        False,  # and True in every starting project
        "Reserve rows",
        "Take test rows from those that the same data would not validate on without them.",
        compare=False,
    )
    scale: bool = setting(
        True,
        "Scaling",
        "Bring inputs and numeric targets to mean 0 and spread 1, judged from training rows.",
    )
    shared_scale: bool = setting(
        False,  # and True in the starting project of pictures
        "One scale",
        "Scale all the pixels of a picture alike, instead of each by its own mean and spread.",
    )
    autoencoder: bool = setting(
        False,
        "Autoencoder",
        "Learn to reproduce each picture, instead of naming its class.",
        compare=False,
    )
    pool_rare: bool = setting(
        False,  # and True for a table's starting project
        "Pool rare values",
        "Treat categories with only a few training rows as one, so that no export names them.",
    )
    mark_gaps: bool = setting(
        False,  # this and the next four are in force in a table's starting project
        "Mark gaps",
        "Give a column with missing values an input that says so, since a gap can be telling.",
    )
    bound_inputs: bool = setting(
        False,
        "Bound inputs",
        "Pull in a number that lies far from the training rows' values, so that one wild value "
        "cannot cause a wild answer.",
    )
    ramps: int = setting(
        0,
        "Ramps",
        "Also feed each number as this many ramps from 0 to 1, each over its own stretch of "
        "values, which makes thresholds and bends easy to learn.",
        ge=0,
        le=64,
        none="none",
        span=(0, 16),
        step=2,
        compare=(0, 4, 16),
    )
    target_scale: Literal["plain", "log", "auto"] = setting(
        "plain",
        "Target scale",
        "Whether a number is learned as it is or as its logarithm. Answers are in its own units.",
        choices={
            "plain": ("Plain", "The number as it is."),
            "log": ("Logarithm", "For effects that multiply, as on prices."),
            "auto": (
                "Log if it helps",
                "The logarithm, if the target is skewed and a trial on training rows favours it.",
            ),
        },
    )
    never_negative: bool = setting(
        False,
        "Never negative",
        "If no training row's target is negative, answer 0 instead of a negative number.",
    )
    calendar: bool = setting(
        False,  # and True for a table's starting project
        "Calendar",
        "Give the network each date's month, weekday and hour, so that it can learn seasons.",
    )
    extras: tuple[Extra, ...] = setting(
        (),
        "Added inputs",
        "Further inputs, worked out from two number inputs.",
        choices={
            "squares": ("squares", "Also feed the network the square of each input."),
            "product": ("product", "Also feed the network the product of the two inputs."),
            "sines": ("sines", "Also feed the network the sine of each input."),
        },
    )

    @property
    def adjustable(self) -> dict[str, float]:
        return SOURCES[self.source].adjustable if self.source else {}

    def recipe(self) -> tuple[object, ...]:
        """Equal recipes give equal rows."""
        if not self.adjustable:
            return (self.source,)
        return self.source, self.rows, self.noise, self.classes, self.seed

    def maker(self) -> Source | None:
        return None if self.source is None else SOURCES[self.source](self)
