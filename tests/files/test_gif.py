import numpy as np
import pytest
from PIL import Image, ImageSequence

from mlpstudio.files.gif import write_gif
from mlpstudio.files.guard import Guard


def scene(step):
    """A shaded band on white, and a small red marker that moves."""
    picture = np.full((60, 200, 3), 255, np.uint8)
    picture[:30] = np.linspace([238, 138, 18], [20 + 9 * step, 120, 200], 200)
    picture[40:46, 10 * step : 10 * step + 6] = 200, 0, 0
    return picture


def test_colours_are_close_and_flat_ones_exact(tmp_path):
    pictures = [scene(step) for step in range(8)]
    write_gif(tmp_path / "a.gif", Guard(), pictures, 0.1)
    with Image.open(tmp_path / "a.gif") as gif:
        read = [
            (np.array(each.convert("RGB")), each.info["duration"])
            for each in ImageSequence.Iterator(gif)
        ]
    assert [duration for _, duration in read] == [100] * 7 + [2500]
    for (frame, _), picture in zip(read, pictures):
        assert np.array_equal(frame[30:], picture[30:])
        assert np.abs(frame.astype(int) - picture).max() <= 8


def test_cancelling_leaves_the_old_file(tmp_path):
    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    path = tmp_path / "a.gif"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_gif(path, Guard(), [scene(step) for step in range(8)], 0.1, cancel)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
