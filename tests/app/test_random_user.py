import pytest

from mlpstudio_app.lessons.marks import MarksDialog
from mlpstudio_app.theme import theme
from random_user import RandomUser


def test_a_random_user_raises_no_exception_or_warning(open_window, tmp_path):
    (tmp_path / "files").mkdir()
    user = RandomUser(open_window().window, tmp_path / "files", seed=1)
    try:
        user.act(80)
    finally:
        print(*user.log, sep="\n")
        if theme.presenting:  # which would outlast this window
            user.window.presenter.toggle()
    assert len({line.split()[0] for line in user.log}) >= 6


def test_it_reaches_handing_in_marked_work_and_recovery(open_window, tmp_path):
    (tmp_path / "files").mkdir()
    window = open_window().window
    user, room = RandomUser(window, tmp_path / "files", seed=1), window.lessons.classroom

    def reach(move, is_reached):
        user._act_once = move
        for _ in range(100):
            user.act(1)
            if is_reached():
                return
        pytest.fail("\n".join(user.log))

    def was_asked(words):
        return any(line.startswith("message") and words in line for line in user.log)

    window.document.edit("Widen", {"network.hidden.0.units": 7})
    reach(user._recover, lambda: was_asked("unsaved work") and was_asked("half written"))
    window.lessons.editor.hide()
    reach(user._open_marked_work, lambda: window.findChild(MarksDialog).isHidden())
    assert window.document.path.parent == user.folder
    room.leave()
    reach(user._hand_in, lambda: "hand in" in user.log)
