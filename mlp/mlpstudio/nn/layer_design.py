"""The settings of one layer, with the words and limits that the designer shows."""

from mlpstudio.nn.activations import ACTIVATIONS, ActivationKey
from mlpstudio.nn.normalisation import NORMALISATIONS, Norm
from mlpstudio.setting import setting
from mlpstudio.spec import Spec

MAX_UNITS = 8192


class LayerDesign(Spec):
    units: int = setting(
        ...,
        "Units",
        "How many neurons a hidden layer has.",
        ge=1,
        le=MAX_UNITS,
        keyword="width",
        span=(2, 64),
        log=True,
        compare=(2, 4, 8, 16),
    )
    activation: ActivationKey = setting(
        ...,
        "Activation",
        "What bends each weighted sum of a hidden layer.",
        choices=ACTIVATIONS,
        compare=("relu", "tanh", "sigmoid"),
    )
    dropout: float = setting(
        0.0,
        "Dropout",
        "The share of hidden units silenced at random in each step.",
        ge=0,
        lt=1,
        none="none",
        span=(0, 0.5),
        step=0.05,
        compare=(0.0, 0.1, 0.3),
    )
    norm: Norm | None = setting(
        None,
        "Normalisation",
        "Brings a hidden layer's weighted sums to a steady size, which helps deep networks learn.",
        choices={key: (norm.title, norm.description()) for key, norm in NORMALISATIONS.items()},
        none="none",
        compare=(None, "batch", "layer"),
    )
    residual: bool = setting(
        False,
        "Skip connection",
        "Adds a hidden layer's inputs to its outputs, wherever there are as many of each.",
        compare=(False, True),
    )
