import pytest

from mlpstudio import Initializer, Model, StudioError, load, starting_project
from mlpstudio.comparison.variables import VARIABLES, suggested
from mlpstudio.design import KEYWORDS, designed, keywords_of
from mlpstudio.project import SETTINGS
from support import command, fruit_file


def test_every_setting_has_its_own_keyword_and_words():
    assert len({each.keyword for each in SETTINGS.values()}) == len(SETTINGS)
    for each in KEYWORDS.values():
        assert each.help.endswith("."), each.path
        assert all(about for _, about in each.options().values()), each.path


@pytest.mark.parametrize("keyword", VARIABLES)
def test_a_written_value_reads_back(keyword):
    setting = VARIABLES[keyword]
    values = suggested(setting)
    assert len(set(values)) > 1
    assert [setting.written(setting.read(str(value))) for value in values] == values


@pytest.mark.parametrize("data", ["spiral", "fruit.csv"])
def test_keywords_and_options_give_the_same_project(data, tmp_path, monkeypatch):
    monkeypatch.chdir(fruit_file(tmp_path).parent)
    options = (
        "--hidden 5,3 --activation elu --optimizer sgd --batch-size full --no-shuffle --seed 3"
    )
    options += " --initializer normal --initializer-deviation 0.5 --patience 4 --test-share 0.1"
    assert command("train", data, *options.split(), "--min-change", 9, "-o", "a.mlp").status == 0
    project = Model(
        data,
        hidden=(5, 3),
        activation="elu",
        optimizer="sgd",
        batch_size=None,
        shuffle=False,
        seed=3,
        initializer="normal",
        initializer_deviation=0.5,
        patience=4,
        test_share=0.1,
        min_change=9,
    ).project
    assert project == load("a.mlp").project
    assert [(each.units, each.activation, each.dropout) for each in project.network.hidden] == [
        (5, "elu", 0),
        (3, "elu", 0),
    ]
    assert project.training.learning_rate == (0.01 if project.data.ramps else 0.1)
    assert (project.data.seed, project.network.seed) == (3, 3)


@pytest.mark.parametrize(
    ("keywords", "units"),
    [
        ({"hidden": ()}, []),
        ({"hidden": 0}, []),
        ({"hidden": 7}, [7]),
        ({"hidden": "7, 2"}, [7, 2]),
        ({"hidden": range(2, 4)}, [2, 3]),
        ({"depth": 3, "width": 5}, [5, 5, 5]),
    ],
)
def test_ways_to_give_the_layers(keywords, units):
    assert [layer.units for layer in Model("xor", **keywords).project.network.hidden] == units


def test_epochs_are_exact_unless_a_rule_comes_with_them(tmp_path):
    table = fruit_file(tmp_path)
    assert Model(table).project.stopping.picks_an_epoch
    assert not Model(table, epochs=9).project.stopping.picks_an_epoch
    assert Model(table, epochs=9, patience=2).project.stopping.patience == 2


def test_an_initializer_can_be_given_whole():
    start = Initializer(kind="normal", deviation=2)
    assert Model("xor", bias_initializer=start).project.network.bias_initializer == start


def test_a_projects_keywords_rebuild_it():
    project = Model(
        "blobs", classes=4, extras="sines,product", schedule="step", data_seed=2
    ).project
    assert designed(starting_project("blobs"), keywords_of(project)) == project


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"hiden": 3}, "Invalid hiden: there is no such setting, but there is hidden."),
        ({"hidden": (4, 0)}, "Invalid hidden: it should be greater than or equal to 1, not 0."),
        ({"output_activation": "bent"}, "Invalid output_activation: 'bent' is not one of"),
        ({"noise": 1}, "Invalid noise: it cannot be set for this data."),
    ],
)
def test_a_bad_keyword_is_named(keywords, words):
    with pytest.raises(StudioError, match=words):
        Model("iris", **keywords)
