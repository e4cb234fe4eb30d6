from html.parser import HTMLParser

import numpy as np

from mlpstudio import Model, starting_project
from mlpstudio.cli.reproduce import reproduction
from mlpstudio.files.report import Figure, Subject, write_report


class Page(HTMLParser):
    def __init__(self, model, folder, name="run"):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        subject, path = Subject.of(name, model), folder / "report.html"
        write_report(path, subject, [Figure("loss", name, b"<svg/>")], reproduction(subject.shown))
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href", "onerror")]

    def handle_data(self, text):
        self.texts.append(text)


def test_users_text_stays_text_and_no_row_or_path_leaks(tmp_path):
    lines = ["<b>x</b>,$name,income"]
    lines += [f"{7310 + at}.125,{at % 7},{('<=50K', '<script>')[at % 2]}" for at in range(40)]
    (tmp_path / "a&b.csv").write_text("\n".join(lines))
    model = Model(tmp_path / "a&b.csv", target="income", inputs=[1, 2])
    model.train(2)
    page = Page(model, tmp_path, '"><img onerror=x> $data')
    assert not page.tags & {"b", "script"}
    assert {"<b>x</b>, $name", "<=50K", "<script>", '"><img onerror=x> $data'} <= set(page.texts)
    assert [source[:5] for source in page.sources] == ["data:"]
    assert tmp_path.name not in page.source
    assert "731" not in page.source


def test_scores_stand_beside_baselines(tmp_path):
    model = Model("iris")
    model.train(3)
    rows, texts = model.split.validation, Page(model, tmp_path).texts
    actual = np.array(model.dataset.schema.classes)[model.dataset.y[rows]]
    right = np.mean(model.predict(model.dataset.x[rows]) == actual)
    network, linear, trivial = texts[texts.index("Accuracy", texts.index("Validation rows")) + 1 :][
        :3
    ]
    assert network == f"{right:.1%}"
    assert float(linear[:-1]) > 90
    assert 30 < float(trivial[:-1]) < 36


def test_findings_are_those_of_the_run(tmp_path):
    model = Model(starting_project("spiral").edit({"network.initializer": "zeros"}))
    model.train(40)
    page = Page(model, tmp_path)
    assert "h3" in page.tags
    assert "proposes no change" not in page.source


def test_a_run_paused_within_an_epoch_is_reported_at_the_last_whole_one():
    model = Model("moons")
    model.train(3)
    weights = model.network.parameters.copy()
    model.trainer.step_batch()
    shown = Subject.of("run", model).shown
    assert np.array_equal(shown.network.parameters, weights)
    assert reproduction(shown).exact
