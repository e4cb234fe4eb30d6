import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, StudioError
from mlpstudio.data.from_table import dataset_from, plan_for, plan_notes
from mlpstudio.tables.reader import read_text
from support import assert_one_sentence, fruit_file


def converted(text, target=None, validation=None, **choices):
    table = read_text(text, "a.csv")
    second = validation and read_text(validation, "b.csv")
    return dataset_from(table, plan_for(table, target, **choices), second)


def test_rows_without_a_target_are_left_out_with_a_note():
    data, notes = converted("size,tone,class\n1.5,red,z\n2.5,red,\n,blue,a\n4.5,red,z\n")
    assert_array_equal(data.x, [[1.5, 1], [np.nan, 0], [4.5, 1]])
    assert (data.schema.classes, data.y.tolist()) == (("a", "z"), [1, 0, 1])
    assert data.schema.inputs[1].categories == ("blue", "red")
    assert notes == ["Left out 1 row of a.csv where the target is missing."]


def test_several_number_targets_need_all_their_values():
    data, _ = converted("heat,size,cool\n1.5,7,2.5\n,8,3.5\n4.5,9,5.5\n", "heat,cool")
    assert data.schema.targets == ("heat", "cool")
    assert (data.x.tolist(), data.y.tolist()) == ([[7], [9]], [[1.5, 2.5], [4.5, 5.5]])


def test_a_validation_table_is_matched_by_name_and_adds_no_class():
    data, notes = converted(
        "size,tone,class\n1.5,red,x\n2.5,blue,y\n3.5,red,y\n",
        validation="CLASS,Tone,size,more\nY.,RED,7.5,1\nx,pink,8.5,2\n,red,9.5,3\na,red,1,4\n",
    )
    assert data.validation_rows == 2
    assert data.x[3:].tolist() == [[7.5, 1], [8.5, 2]]
    assert data.schema.inputs[1].categories == ("blue", "red", "pink")
    assert [data.schema.classes[index] for index in data.y] == ["x", "y", "y", "y", "x"]
    assert 'Left out 1 row of b.csv with "a", which training never has.' in notes
    assert "Left out 1 row of b.csv where the target is missing." in notes
    assert Model(data).preparation.levels[1] == (0, 1)


def test_every_guess_of_the_plan_can_be_overruled(tmp_path):
    path = fruit_file(tmp_path)
    assert Model(path).dataset.schema.input_names == ["weight", "colour", "picked"]
    assert Model(path, ignore="picked").dataset.schema.input_names == ["weight", "colour"]
    assert Model(path, inputs=["id", 3]).dataset.schema.input_names == ["id", "colour"]
    assert not Model(path, target="WEIGHT").dataset.classifies
    numbered = fruit_file(tmp_path, (2, 4))
    assert Model(numbered).dataset.schema.classes == (2, 4)
    assert not Model(numbered, classify=False).dataset.classifies


def test_the_notes_name_the_target_and_every_column_left_out():
    table = read_text("size,same,class\n1.5,3,x\n2.5,3,y\n")
    left_out, target = plan_notes(table, plan_for(table))
    assert left_out.startswith('Left out "same".')
    assert target.startswith('Predicting "class" as classes.')


SOUND = "size,day,class\n1.5,2024-01-01,x\n2.5,2024-01-02,y\n"


@pytest.mark.parametrize(
    ("text", "choices", "named"),
    [
        ("size,class\n1.5,cat\n2.5,cat\n", {}, '"class" has only one class, "cat"'),
        ("size,class\n1.5,3\n2.5,3\n3.5,\n", {}, 'only one class, "3"'),
        ("size,age,class\n1.5,2,\n2.5,4,NA\n", {"target": "class"}, '"class" is missing in every'),
        ("class\ncat\ndog\ncat\n", {}, "no column left"),
        ("size,cost\n1.5,2.5\n3.5,2.5\n", {"target": 2}, '"cost" is 2.5 in every row'),
        (
            SOUND,
            {"validation": "size,day,class\n1,2024-01-01,0\n2,2024-01-01,1\n"},
            '"0", "1", which',
        ),
        (SOUND, {"target": "day"}, "dates"),
        (SOUND, {"target": "size,class"}, '"class" holds text'),
        (SOUND, {"classify": False}, '"class" holds text'),
        (SOUND, {"ignore": "class"}, '"class" is the target'),
        (SOUND, {"validation": "size,day\n1.5,2024-01-01\n"}, 'b.csv lacks the column "class"'),
        (
            "size,price\n" + "".join(f"{n % 7},{n}.5\n" for n in range(1200)),
            {"classify": True},
            "1,200 different values",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_table_with_nothing_to_learn_is_refused_with_the_cause(text, choices, named):
    with pytest.raises(StudioError, match=named) as refusal:
        converted(text, **choices)
    assert_one_sentence(str(refusal.value))
