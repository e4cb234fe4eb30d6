from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlpstudio import Dataset
from mlpstudio.data.source import DataSettings
from mlpstudio.data.split import split_rows
from support import repeatable


def classes_of(*sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return Dataset.from_arrays(np.arange(len(y)), y, classify=True)


def test_every_class_gives_the_same_shares():
    data = classes_of(100, 40, 20)
    split = split_rows(data, DataSettings(validation_share=0.25, test_share=0.1))
    counts = [np.bincount(data.y[rows]).tolist() for rows in split]
    assert counts == [[65, 26, 13], [25, 10, 5], [10, 4, 2]]


@repeatable
@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.floats(0, 0.9), st.floats(0, 0.5))
def test_each_row_is_in_one_part_and_each_class_is_trained_on(sizes, validation, test):
    data = classes_of(*sizes)
    split = split_rows(data, DataSettings(validation_share=validation, test_share=test))
    assert sorted(np.concatenate(split)) == list(range(len(data)))
    assert set(data.y[split.train]) == set(range(len(sizes)))


def test_the_seed_decides_the_split_and_the_validation_share_leaves_the_test_rows_alone():
    def test_rows(**settings):
        settings = DataSettings(test_share=0.2, **settings)
        return split_rows(classes_of(50, 50), settings).test.tolist()

    assert test_rows() == test_rows(validation_share=0.6) != test_rows(seed=1)


def test_rows_that_came_for_validation_are_the_whole_validation_set():
    data = replace(classes_of(20, 30), validation_rows=10)
    split = split_rows(data, DataSettings(test_share=0.1))
    assert split.validation.tolist() == list(range(40, 50))
    assert (len(split.train), len(split.test)) == (36, 4)
