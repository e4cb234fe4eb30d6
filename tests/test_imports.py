import subprocess
import sys


def test_qt_can_be_imported_between_two_parts_of_the_core():
    code = (
        "import mlpstudio.nn.activations, PySide6.QtCore; from mlpstudio import Model; Model('xor')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
