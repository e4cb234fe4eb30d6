"""PyTorch code for what PyTorch lacks, written from the formulas that the classes state."""

from collections.abc import Mapping

from mlpstudio.data.formulas import translate
from mlpstudio.errors import StudioError
from mlpstudio.nn.losses import Loss
from mlpstudio.training.optimizers import Optimizer

OPTIMIZER = """class {name}(torch.optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {{"lr": lr}})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for parameter in (each for each in group["params"] if each.requires_grad):
                w, g, rate, state = parameter, parameter.grad, group["lr"], self.state[parameter]
                t = state["t"] = state.get("t", w.new_zeros(())) + 1
                {lines}
                parameter.copy_(w)


"""
LOSS = """def {name}(network, x, y):
    z = network[:-1](x)
    a = network[-1](z)
    return {formula}


"""
RENAMED = {"max": "maximum", "min": "minimum"}


def in_torch(formula: str, like: str, constants: Mapping[str, float] | None = None) -> str:
    """Numbers become tensors of the same kind as the variable `like`."""
    number = f"{like}.new_tensor({{}})".format
    names = _Verbatim({name: number(value) for name, value in (constants or {}).items()})

    def call(name: str, terms: list[str]) -> str:
        return f"torch.{RENAMED.get(name, name)}({', '.join(terms)})"

    try:
        return translate(formula, names, number, call)
    except NotImplementedError as error:
        raise StudioError(str(error)) from None


class _Verbatim(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return name


def loss_code(loss: Loss) -> str:
    _require(loss.formula, loss.key, "formula")
    return LOSS.format(name=loss.key, formula=in_torch(loss.formula, "a"))


def optimizer_code(optimizer: type[Optimizer]) -> str:
    _require(optimizer.working, optimizer.key, "working")
    lines = [f'{name} = state.get("{name}", torch.zeros_like(w))' for name in optimizer.remembers]
    for _, name, expression in optimizer.lines():
        stored = f'state["{name}"] = ' * (name in optimizer.remembers)
        lines.append(f"{name} = {stored}{in_torch(expression, 'w', optimizer.constants())}")
    return OPTIMIZER.format(name=optimizer.__name__, lines=("\n" + " " * 16).join(lines))


def _require(stated: object, key: str, attribute: str) -> None:
    if not stated:
        raise StudioError(f"PyTorch has no {key}. Give its class a `{attribute}` to write it from.")
