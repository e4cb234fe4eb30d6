"""The layers, and how their weights start."""

from collections.abc import Callable

from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio_app.designer.form import Section
from mlpstudio_app.designer.layer_stack import LayerStack
from mlpstudio_app.designer.pictures import activation_options
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.controls import NumberBox, Option, one_three_ten

INITIALIZERS = [
    Option("auto", "Fit the activation", "He for the ReLU family, and Xavier for the rest."),
    Option("he", "He", "Normal, with deviation √(2 / inputs)."),
    Option("xavier", "Xavier", "Uniform within ±√(6 / (inputs + units))."),
    Option("uniform", "Uniform", "Evenly spread between two bounds."),
    Option("normal", "Normal", "A bell curve around 0, with the deviation you give."),
    Option("constant", "Constant", "The same value everywhere."),
    Option("zeros", "Zeros", "All 0."),
]
PRECISIONS = [
    Option("float32", "32-bit", "About seven digits, and the faster."),
    Option("float64", "64-bit", "About sixteen digits, for checking against worked examples."),
]


def _outputs(model: Model) -> list[Option]:
    return [
        option._replace(enabled=option.value != "softmax" or model.dataset.classifies)
        for option in activation_options(theme.colours)
    ]


class NetworkSection(Section):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Network")
        self.stack = LayerStack()
        self.stack.edited.connect(lambda text, layers: self.change("network.hidden", text, layers))
        self.add(self.stack, "network.hidden")
        self.choice(
            "network.output_activation",
            "Output",
            "The last layer's activation; the data decides how many units it has.",
            _outputs,
        )
        self.fold_the_rest()
        self._add_initializer("network.initializer", "Weights", INITIALIZERS)
        self._add_initializer("network.bias_initializer", "Biases", INITIALIZERS[3:])
        self.number(
            "network.seed",
            "Seed",
            "Another seed gives other starting weights, shuffling and dropout.",
            NumberBox(0, 2**53, whole=True),
        )
        self.choice("network.dtype", "Precision", "The size of each number.", lambda _: PRECISIONS)
        self.on_refresh(self._show_layers)
        theme.changed.connect(self.refresh)

    def _add_initializer(self, path: str, name: str, kinds: list[Option]) -> None:
        def when(kind: str) -> Callable[[Model], bool]:
            return lambda model: bool(model.project.at(f"{path}.kind") == kind)

        def offered(model: Model) -> list[Option]:
            present = model.project.at(f"{path}.kind")
            return [option for option in INITIALIZERS if option in kinds or option.value == present]

        self.choice(f"{path}.kind", name, f"How the {name.lower()} start.", offered)
        for setting, title, about, kind in (
            ("low", "from", "The lowest starting value.", "uniform"),
            ("high", "to", "The highest starting value.", "uniform"),
            ("value", "value", "The starting value.", "constant"),
        ):
            box = NumberBox(-1e6, 1e6, step=0.1)
            self.number(f"{path}.{setting}", f"   {title}", about, box, when(kind))
        box = NumberBox(0, 1e6, ladder=one_three_ten(-3, 0))
        about = "The standard deviation of the starting values."
        self.number(f"{path}.deviation", "   deviation", about, box, when("normal"))

    def _show_layers(self, model: Model) -> None:
        self.stack.show_layers(model.project.network.hidden, self.more.isChecked())
        self.captions["network.output_activation"].setText(counted(model.network.outputs, "output"))
        self.summary.setText(counted(model.network.parameters.size, "parameter"))
