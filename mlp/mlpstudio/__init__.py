"""Multi-layer perceptrons in NumPy: the core of MLP Studio."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mlpstudio.analysis.diagnosis import diagnose as diagnose
    from mlpstudio.analysis.gradient_check import check_gradients as check_gradients
    from mlpstudio.analysis.judgement import score as score
    from mlpstudio.analysis.pictures.codes import decode as decode
    from mlpstudio.analysis.pictures.codes import encode as encode
    from mlpstudio.analysis.pictures.evidence import explain as explain
    from mlpstudio.analysis.pictures.fooling import fool as fool
    from mlpstudio.comparison.api import compare as compare
    from mlpstudio.comparison.api import cross_validate as cross_validate
    from mlpstudio.data.dataset import Dataset as Dataset
    from mlpstudio.errors import StudioError as StudioError
    from mlpstudio.files.exports import export as export
    from mlpstudio.files.network_file import load as load
    from mlpstudio.files.network_file import save as save
    from mlpstudio.files.predictions import save_predictions as save_predictions
    from mlpstudio.model import Model as Model
    from mlpstudio.nn.initializers import Initializer as Initializer
    from mlpstudio.nn.layer import Layer as Layer
    from mlpstudio.nn.network import Network as Network
    from mlpstudio.presets import starting_project as starting_project
    from mlpstudio.project import Project as Project
    from mlpstudio.rewinding import rewind as rewind
    from mlpstudio.tables.reader import read_table as read_table
    from mlpstudio.tables.table import ReadOptions as ReadOptions
    from mlpstudio.training.trainer import Trainer as Trainer

# Imported on first use, so that `mlp-studio --help` does not wait for NumPy.
_MODULE_OF = {
    "Dataset": "data.dataset",
    "Initializer": "nn.initializers",
    "Layer": "nn.layer",
    "Model": "model",
    "Network": "nn.network",
    "Project": "project",
    "ReadOptions": "tables.table",
    "StudioError": "errors",
    "Trainer": "training.trainer",
    "check_gradients": "analysis.gradient_check",
    "compare": "comparison.api",
    "cross_validate": "comparison.api",
    "decode": "analysis.pictures.codes",
    "diagnose": "analysis.diagnosis",
    "encode": "analysis.pictures.codes",
    "explain": "analysis.pictures.evidence",
    "export": "files.exports",
    "fool": "analysis.pictures.fooling",
    "load": "files.network_file",
    "read_table": "tables.reader",
    "rewind": "rewinding",
    "save": "files.network_file",
    "save_predictions": "files.predictions",
    "score": "analysis.judgement",
    "starting_project": "presets",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'mlpstudio' has no attribute {name!r}")
    return getattr(import_module(f"mlpstudio.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
