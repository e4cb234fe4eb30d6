"""One experiment as one frozen, validated value."""

from operator import attrgetter
from typing import Self

from pydantic import Field, model_validator

from mlpstudio.data.source import DataSettings
from mlpstudio.nn.activations import ACTIVATIONS, ActivationKey
from mlpstudio.nn.initializers import Initializer
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.layer_design import LayerDesign
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import MAX_LAYERS, Network, Precision
from mlpstudio.setting import declared, setting
from mlpstudio.spec import MAX_SEED, Spec
from mlpstudio.training.measuring.decision import DecisionSettings
from mlpstudio.training.settings import TrainingSettings
from mlpstudio.training.stopping import Stopping


class NetworkDesign(Spec):
    """The data decides how many inputs and outputs there are."""

    hidden: tuple[LayerDesign, ...] = Field(max_length=MAX_LAYERS - 1)
    output_activation: ActivationKey = setting(
        ...,
        "Output",
        "The last layer's activation; the data decides how many units it has.",
        choices=ACTIVATIONS,
        compare=("identity", "sigmoid", "tanh"),
    )
    initializer: Initializer = setting(Initializer(), "Starting weights", "How the weights start.")
    bias_initializer: Initializer = setting(
        Initializer(kind="zeros"), "Starting biases", "How the biases start."
    )
    seed: int = setting(
        0,
        "Seed",
        "Another seed gives other starting weights, shuffling and dropout.",
        ge=0,
        le=MAX_SEED,
        compare=False,
    )
    dtype: Precision = setting(
        "float32",
        "Precision",
        "The size of each number.",
        choices={
            "float32": ("32-bit", "About seven digits, and the faster."),
            "float64": ("64-bit", "About sixteen digits, for checking against worked examples."),
        },
    )

    def build(self, inputs: int, outputs: int) -> Network:
        output = LayerDesign.checked({"units": outputs, "activation": self.output_activation})
        layers = [
            Layer(
                **dict(design),
                initializer=self.initializer,
                bias_initializer=self.bias_initializer,
            )
            for design in (*self.hidden, output)
        ]
        return Network(inputs, layers, self.seed, self.dtype)


class Project(Spec):
    data: DataSettings
    network: NetworkDesign
    training: TrainingSettings
    stopping: Stopping
    decision: DecisionSettings = DecisionSettings()

    @model_validator(mode="after")
    def _loss_suits_the_output(self) -> Self:
        LOSSES[self.training.loss](self.network.output_activation)
        return self

    def continues(self, earlier: "Project") -> bool:
        """Whether a run begun under `earlier` can carry on under these settings."""
        fixed = attrgetter(
            "data", "network", "training.loss", "decision.balanced", "decision.class_weights"
        )
        return bool(fixed(self) == fixed(earlier))


SETTINGS = {each.path: each for each in declared(Project)}
