import numpy as np

from mlpstudio_app.importing.columns import ROLE
from support import written


def test_the_preview_names_trouble_and_one_click_overrules_it(open_window, tmp_path):
    random = np.random.default_rng(0)
    warmth = random.integers(0, 30, 80)
    casual, members = (random.integers(0, 60, 80) + share * warmth for share in (3, 5))
    rows = np.column_stack([warmth, casual, members, casual + members])
    rows[20, -1] = 31_000
    path = written(
        tmp_path / "hire.csv", ["warmth", "<b>casual", "members", "hires"], rows.tolist()
    )
    app = open_window()

    def overrule(dialog):
        def roles():
            return [dialog.columns.text_at(line, ROLE).split()[0] for line in (1, 2)]

        giveaway, wild = dialog.trouble_lines.lines.values()
        assert "hires = <b>casual + members" in giveaway.text.text()
        assert roles() == ["ignored"] * 2
        assert "31000 in row 22" in wild.text.text() and len(dialog.model.dataset) == 79
        app.click(wild.button)
        assert dialog.model.dataset.y.max() == 31_000 and wild.button.text() == "Leave out"
        app.click(wild.button)
        app.click(giveaway.button)
        assert roles() == ["input"] * 2 and giveaway.button.text() == "Leave out"
        app.click(giveaway.button)
        assert roles() == ["ignored"] * 2 and not giveaway.isVisible()
        app.click(dialog.use)

    with app.answering(path, overrule):
        app.click(app.window.designer.data.open_table)
    assert app.model.dataset.x.shape == (79, 1)
