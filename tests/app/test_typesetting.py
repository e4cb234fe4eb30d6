import random

import pytest
from PySide6.QtGui import QTextDocument

from mlpstudio_app.widgets.typesetting.boxes import line
from mlpstudio_app.widgets.typesetting.inline import formula_html
from mlpstudio_app.widgets.typesetting.reader import Reader


def heights(box, y=0):
    """Each word, with -1, 0 or 1 for above, on or below the line."""
    own = [(box.text, (y > 1) - (y < -1))] * bool(box.text)
    return own + [each for _, down, inner in box.inside for each in heights(inner, y + down)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("w_1 x^{2}", [("w", 0), ("1", 1), ("x", 0), ("2", -1)]),
        ("e^-z", [("e", 0), ("−", -1), ("z", -1)]),
        (r"\frac{a}{b}", [("a", -1), ("b", 1)]),
        (r"\partial L / \partial w", [("∂", -1), ("L", -1), ("∂", 1), ("w", 1)]),
        (r"w \gets \eta * \Delta", [("w", 0), ("←", 0), ("η", 0), ("·", 0), ("Δ", 0)]),
        (r"\text{new w} <= 0.50", [("new w", 0), ("≤", 0), ("0.50", 0)]),
    ],
)
def test_scripts_fractions_and_symbols_stand_where_they_belong(qapp, source, expected):
    assert heights(line(Reader(source, "#000").pieces())) == expected


def test_any_text_gives_a_picture_and_stays_text(qapp):
    parts = [*"(){}[]^_/-|@0x'²", r"\frac", r"\sqrt", r"\hat", r"\nonsense", "<b>", '">', "\\"]
    dice = random.Random(0)
    sources = ["".join(dice.choices(parts, k=dice.randrange(9))) for _ in range(200)]
    for source in *sources, "(" * 200, "x^" * 100, "√" * 200:
        document = QTextDocument()
        document.setHtml(formula_html(source, 14, "#000"))
        assert document.toPlainText() == "\ufffc", source
