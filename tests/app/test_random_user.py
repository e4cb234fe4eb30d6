from random_user import RandomUser


def test_a_random_user_raises_no_exception_or_warning(open_window, tmp_path):
    (tmp_path / "files").mkdir()
    user = RandomUser(open_window().window, tmp_path / "files", seed=1)
    try:
        user.act(80)
    finally:
        print(*user.log, sep="\n")
    assert len({line.split()[0] for line in user.log}) >= 6
