"""The examples in the README and the manual run as printed, and their links lead somewhere."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from mlpstudio import Model, export, save
from mlpstudio.cli.main import run
from mlpstudio.nn import activations, losses
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.training import optimizers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [code for kind, code in fenced if kind == language]


def commands(page):
    lines = "\n".join(blocks(page, "")).splitlines()
    found = (shlex.split(line, comments=True) for line in lines if line.startswith("mlp-studio "))
    return [words[1:] for words in found if words[1:]]


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    areas = np.random.default_rng(0).integers(40, 160, 50)
    rows = [
        f"{area},{('Ayr', 'north')[n % 2]},2024-{n % 12 + 1:02}-15,{area * 2100 + n % 2 * 9000}"
        for n, area in enumerate(areas)
    ]
    for name in "houses.csv", "new.csv":
        Path(name).write_text("\n".join(["area,town,sold,price", *rows]))
    Path("sales.csv").write_text("postcode;cost;profit\n1010;1,5;2,5\n1020;2,5;3,5\n1010;3;7,5\n")
    for data, name in ("houses.csv", "houses"), ("iris", "iris"):
        model = Model(data)
        model.train(5)
        save(model, f"{name}.mlp")
    for name in "first.mlp", "second.mlp":
        save(model, name)
    Path("handed-in").mkdir()
    save(model, "handed-in/first.mlp")
    shutil.copy(next((ROOT / "resources").rglob("*.lesson")), "my.lesson")
    export(model, "python", "iris.py")
    yield
    sys.modules.pop("iris", None)


RUNNABLE = [p for p in PAGES if p.stem != "architecture" and (commands(p) or blocks(p, "python"))]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_examples_run(page, readers_files):
    for arguments in commands(page):
        assert run(arguments, open_window=lambda file: 0) == 0, arguments
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


def test_the_new_activation_of_the_architecture_page_trains(monkeypatch):
    from mlpstudio import Layer, Network, check_gradients

    monkeypatch.setitem(ACTIVATIONS, "softsign", None)  # so that it is taken out afterwards
    exec(blocks(ROOT / "docs" / "architecture.md", "python")[0], dict(vars(activations)))
    network = Network(2, [Layer(3, "softsign"), Layer(1)])
    checks = check_gradients(network, [[0.3, -1], [2, 0.5]], [1, 0], loss="squared_error")
    assert max(check.error for check in checks) < 1e-8


def test_the_new_loss_and_optimizer_of_the_architecture_page_train(monkeypatch):
    monkeypatch.setitem(losses.LOSSES, "log_cosh", None)
    monkeypatch.setitem(optimizers.OPTIMIZERS, "adagrad", None)
    exec(blocks(ROOT / "docs" / "architecture.md", "python")[1], vars(losses) | vars(optimizers))
    model = Model("plane", loss="log_cosh", optimizer="adagrad")
    assert model.train(10).train_score[-1] > 0.9


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)
