import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Trainer
from support import line


@pytest.mark.parametrize("calls", [[7], [3, 1, 3]], ids=["at once", "continued"])
@pytest.mark.parametrize(
    ("schedule", "length", "factor", "rates"),
    [
        ("constant", 2, 0.5, [2, 2, 2, 2, 2, 2, 2]),
        ("step", 2, 0.5, [2, 2, 1, 1, 0.5, 0.5, 0.25]),
        ("cosine", 3, 0, [2, 1.5, 0.5, 0, 0, 0, 0]),
        ("cosine", 4, 0.5, [2, 1.5 + 0.5**1.5, 1.5, 1.5 - 0.5**1.5, 1, 1, 1]),
    ],
)
def test_each_epoch_runs_at_the_scheduled_rate(schedule, length, factor, rates, calls):
    plan = {"schedule": schedule, "schedule_epochs": length, "schedule_factor": factor}
    trainer = Trainer(line(), [0], [100], loss="absolute_error", learning_rate=2, **plan)
    for epochs in calls:
        trainer.fit(epochs)
    # On a slope of 1, the loss falls by exactly the rate.
    assert_allclose(-np.diff(trainer.history.train_loss), rates, atol=1e-12)
