import ast
import subprocess
import sys
from pathlib import Path

import mlpstudio


def test_qt_can_be_imported_between_two_parts_of_the_core():
    code = (
        "import mlpstudio.nn.activations, PySide6.QtCore; from mlpstudio import Model; Model('xor')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_module_leaves_pydantic_half_loaded():
    """Each must also import something that loads `pydantic.fields`; registry.py says why."""
    whole = {"pydantic.fields", "mlpstudio.spec", "mlpstudio.registry", "mlpstudio.project"}
    for path in Path(mlpstudio.__file__).parent.rglob("*.py"):
        nodes = ast.parse(path.read_text(encoding="utf-8")).body
        imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
        sources = {node.module for node in imports}
        names = {each.name for node in imports for each in node.names}
        assert "pydantic" not in sources or sources & whole or "Field" in names, path
