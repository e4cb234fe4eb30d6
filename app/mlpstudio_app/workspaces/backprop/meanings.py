"""What each symbol of a formula stands for, in words and on the diagram."""

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio_app.plots.diagram.layout import Part

MEANINGS = {
    "x": "input",
    "z": "weighted sum",
    "a": "output",
    "ã": "output after dropout",
    "y": "target",
    "L": "loss",
    "w": "weight",
    "b": "bias",
    "w′": "new weight",
    "b′": "new bias",
    "δ": "gradient of the loss along the weighted sum",
    "f′": "slope of the activation",
    "ḡ": "mean gradient of the batch",
    "g": "gradient with the penalty",
    "n": "rows in the batch",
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
    if quantity is None or (quantity.layer is None and quantity.letter != "x"):
        return None
    layer, unit = (quantity.layer or 0) - 1, quantity.units[-1] - 1
    if len(quantity.units) == 2:
        return Part("weight", layer, unit, quantity.units[0] - 1)
    return Part("bias" if quantity.letter[0] == "b" else "neuron", layer, unit)
