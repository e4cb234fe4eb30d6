"""Taking a trained model away: as ONNX, Python, PyTorch, a workbook or CSV."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mlpstudio.errors import StudioError

if TYPE_CHECKING:
    from mlpstudio.model import Model


class Format(NamedTuple):
    title: str
    suffix: str
    about: str
    module: str  # has `write(model, file)`; imported on use, as onnx and XlsxWriter load slowly


FORMATS = {
    "onnx": Format(
        "ONNX model", ".onnx", "Runs in ONNX Runtime, from most languages.", "onnx_file"
    ),
    "python": Format(
        "Python file", ".py", "One readable file that needs no package.", "python_file"
    ),
    "torch": Format(
        "PyTorch script", ".py", "Builds, loads and trains the same network.", "torch_file"
    ),
    "xlsx": Format(
        "Workbook", ".xlsx", "Live formulas that compute the answer for a typed row.", "workbook"
    ),
    "weights": Format(
        "Weights", ".csv", "Every weight and bias, with the scaling, as a table.", "weights_csv"
    ),
    "history": Format(
        "History", ".csv", "The loss and score after every epoch, as a table.", "history_csv"
    ),
}


def export(model: "Model", kind: str, path: str | PathLike[str], *, force: bool = False) -> None:
    """Write `model` in one of the `FORMATS`. If that fails, a file already there is kept.
    Only with `force` does it replace a network file or the table that the model learns from."""
    from mlpstudio.files.guard import Guard

    if kind not in FORMATS:
        raise StudioError(f"There is no export {kind!r}; choose from {', '.join(FORMATS)}.")
    writer = import_module(f"{__name__}.{FORMATS[kind].module}")
    with Guard(model.dataset.schema, force=force).writing(Path(path)) as file:
        writer.write(model, file)
