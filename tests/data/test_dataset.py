import numpy as np
import pytest

from mlpstudio import Dataset, StudioError
from support import assert_one_sentence


def test_labels_become_indices_into_sorted_classes():
    data = Dataset.from_arrays([[1, 9], [2, np.nan], [3, 7]], ["z", "a", "z"], classify=True)
    assert (data.schema.classes, data.y.tolist()) == (("a", "z"), [1, 0, 1])
    assert data.schema.input_names == ["x1", "x2"]
    assert data.ranges.tolist() == [[1, 3], [7, 9]]


@pytest.mark.parametrize(
    ("x", "y", "classify", "named"),
    [
        ([1, 2], ["a", "a"], True, "'a'"),
        ([1, 2], ["a", None], True, "missing"),
        ([1, 2], [1, np.nan], False, "missing"),
        ([1, np.inf], [1, 2], False, "infinite"),
        ([1, 2, 3], [1, 2], False, "shape"),
        ([], [], False, "one row"),
        (["one", "two"], [1, 2], False, "numbers"),
    ],
)
def test_unusable_arrays_are_refused_with_the_cause(x, y, classify, named):
    with pytest.raises(StudioError, match=named) as refusal:
        Dataset.from_arrays(x, y, classify=classify)
    assert_one_sentence(str(refusal.value))
