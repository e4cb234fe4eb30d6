import pytest

from mlpstudio.files.exports.spreadsheet_text import as_text_cell


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "-E5", "@SUM(A1)", " =1", "\tx", "\rx", "＝1", "-1\n=2"]
)
def test_what_would_be_a_formula_is_marked_as_text(text):
    assert as_text_cell(text) == "'" + text


@pytest.mark.parametrize(
    "text", ["-3.5", "-3,5", "+2e-3", "-.5", "-1 200", "-4%", "-", "", "<=50K", "a=b", "émeu"]
)
def test_numbers_and_ordinary_text_are_left_alone(text):
    assert as_text_cell(text) == text
