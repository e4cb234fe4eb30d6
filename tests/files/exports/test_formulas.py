from mlpstudio.files.exports.formulas import in_cells, in_python


def test_cells_get_their_own_function_names_and_keep_the_brackets():
    formula = "max(z, 0) + log(1 + exp(-abs(z))) / (2 - (z - 1))"
    assert in_cells(formula, z="C6") == "MAX(C6,0)+LN(1+EXP(-ABS(C6)))/(2-(C6-1))"


def test_a_negated_power_keeps_its_meaning_in_cells():
    assert in_cells("exp(-z**2)", z="C6") == "EXP(-POWER(C6,2))"


def test_variables_are_replaced_whole():
    assert in_python("a * tanh(b)", a="inputs[0]", b="inputs[1]") == "inputs[0] * tanh(inputs[1])"
