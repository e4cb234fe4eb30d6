"""Real measurements that ship with the program."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import ClassVar

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.pixels import picture_dataset
from mlpstudio.data.source import SOURCES, Source


class Bundled(Source):
    credit: ClassVar[str]
    label_type: ClassVar[type] = int

    def make(self) -> Dataset:
        table = files("mlpstudio_resources") / "datasets" / f"{self.key}.csv"
        header, *lines = table.read_text(encoding="utf-8").splitlines()
        *inputs, target = header.split(",")
        dataset = Dataset.from_arrays(
            np.loadtxt(lines, delimiter=",", usecols=range(len(inputs))),
            [self.label_type(line.rpartition(",")[2]) for line in lines],
            classify=True,
            name=self.title,
            inputs=inputs,
            targets=[target],
        )
        facts = {"credit": self.credit, "image_shape": self.image_shape}
        return replace(dataset, schema=dataset.schema.edit(facts))


@SOURCES.register
class Iris(Bundled):
    """150 flowers of three species, each measured in four ways."""

    key, title, label_type = "iris", "IRIS", str
    credit = "Measured by Edgar Anderson; published by R. A. Fisher (1936)."
    start: ClassVar = {"hidden": (8,), "epochs": 100, "batch_size": 16}


@SOURCES.register
class Wine(Bundled):
    """178 Italian wines from three cultivars, each with 13 chemical measurements."""

    key, title = "wine", "Wine"
    credit = "M. Forina and colleagues, Genoa; UCI Machine Learning Repository."
    start: ClassVar = {"hidden": (8,), "epochs": 60, "batch_size": 16, "learning_rate": 0.003}


@SOURCES.register
class Digits(Bundled):
    """1,797 handwritten digits of 8 by 8 pixels."""

    key, title, image_shape = "digits", "Digits", (8, 8)
    credit = "E. Alpaydin and C. Kaynak (1998); UCI Machine Learning Repository."
    start: ClassVar = {"hidden": (64,), "epochs": 40, "learning_rate": 0.003}


@SOURCES.register
class Mnist(Source):
    """5,000 handwritten digits of 28 by 28 pixels, from MNIST."""

    key, title, image_shape = "mnist", "MNIST", (28, 28)
    credit = "Yann LeCun, Corinna Cortes and Christopher Burges, from NIST's databases."
    start: ClassVar = {}

    def make(self) -> Dataset:
        dataset = picture_dataset(*_mnist(), self.title)
        facts = {"credit": self.credit, "targets": ("digit",)}
        return replace(dataset, schema=dataset.schema.model_copy(update=facts))


@cache
def _mnist() -> tuple[Array, Array]:
    path = files("mlpstudio_resources") / "datasets" / "mnist.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        images, labels = arrays["images"], arrays["labels"]
    images.flags.writeable = False  # every data set made from them shares these
    return images, labels
