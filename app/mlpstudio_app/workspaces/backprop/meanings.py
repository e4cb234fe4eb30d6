"""What each symbol of a formula stands for, in words and on the diagram."""

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio.analysis.backprop.quantities import PARAMETERS
from mlpstudio.analysis.parts import OF_A_NEURON, Part

MEANINGS = {
    "x": "input",
    "z": "weighted sum, after any normalisation",
    "s": "weighted sum",
    "μ": "mean of the weighted sums",
    "σ²": "variance of the weighted sums",
    "σ": "standard deviation of the weighted sums",
    "(s − μ)²": "squared distance from the mean",
    "ŝ": "normalised sum",
    "p": "gradient that goes through the mean",
    "q": "gradient that goes through the variance",
    "h": "output with the skipped input added",
    "X": "input, with one column for each row of the batch",
    "Δ": "δ, with one column for each row of the batch",
    "a": "output",
    "ã": "output after dropout",
    "y": "target",
    "L": "loss",
    **{letter: kind for kind, letter in PARAMETERS.items()},
    **{f"{letter}′": f"new {kind}" for kind, letter in PARAMETERS.items()},
    **{f"Δ{letter}": f"change of the {kind}" for kind, letter in PARAMETERS.items()},
    "δ": "gradient of the loss along the weighted sum",
    "f′": "slope of the activation",
    "ḡ": "mean gradient of the batch",
    "g": "gradient with the penalty",
    "n": "number of values in the mean",
    "η": "learning rate",
    "λ₁": "L1 penalty",
    "λ₂": "L2 penalty",
    "t": "steps that the optimizer has made",
}


def meaning(quantity: Quantity) -> str:
    letter = quantity.letter
    if quantity.meaning:
        return quantity.meaning
    words = MEANINGS.get(letter, "total of the other terms" if "more" in letter else letter)
    if quantity.units:
        words = {"g": "gradient of one row of the batch", "m": "dropout mask"}.get(letter, words)
    if quantity.gradient:
        words = f"gradient of the loss along the {words}"
    return words[0].upper() + words[1:]


def part_behind(quantity: Quantity | None) -> Part | None:
    if (
        quantity is None
        or not quantity.units
        or (quantity.layer is None and quantity.letter != "x")
    ):
        return None
    layer, unit = (quantity.layer or 0) - 1, quantity.units[-1] - 1
    if len(quantity.units) == 2:
        return Part("weight", layer, unit, quantity.units[0] - 1)
    kind = next((kind for kind in OF_A_NEURON if PARAMETERS[kind] == quantity.letter[0]), None)
    return Part(kind or "neuron", layer, unit)
