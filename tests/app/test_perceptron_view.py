import numpy as np
import pytest

from mlpstudio import Model


def test_a_step_rings_the_row_that_it_tried_and_turns_the_line_if_it_was_wrong(open_window):
    model = Model("and", output_activation="step", learning_rate=1, shuffle=False)
    model.network.parameters[:] = 2, 1, -1.5
    app = open_window(model)
    stepper = app.tab.answers.perceptron

    def step():
        app.click(stepper.button)
        app.wait_until_still()
        app.qtbot.waitUntil(lambda: stepper.made is not None)
        return stepper.caption.text(), np.ravel(stepper.rings.getData()).tolist()

    def lies_on(curve, line):
        return line[:2] @ np.array(curve.getData()) + line[2] == pytest.approx([0, 0], abs=1e-6)

    assert step() == ("(0, 0) gave 0, rightly, so nothing changes. ", [0, 0])
    assert not stepper.old_line.isVisible()
    text, ring = step()
    assert text.startswith("(1, 0) gave 1, not 0, so w₁, w₂, b move:")
    assert text.endswith("(2, 1, −1.5) → (1, 1, −2.5).")
    assert ring == [1, 0]
    stepper.turn.setCurrentTime(stepper.turn.duration())
    assert lies_on(stepper.old_line, np.array([2, 1, -1.5]))
    assert lies_on(stepper.line, np.array([1, 1, -2.5]))
    app.train()
    assert (stepper.caption.text(), stepper.made) == ("Every training row is judged right.", None)
    app.choose("network.output_activation", "Sigmoid")
    assert not stepper.isVisible()
    assert not stepper.line.isVisible()
