"""The number box or the list of choices that suits a setting's declaration."""

import math

from mlpstudio.setting import Setting
from mlpstudio_app.widgets.controls import NumberBox, Option, one_three_ten

LARGEST = 2**53  # a box holds a float


def options_of(setting: Setting) -> list[Option]:
    nothing = [Option(None, (setting.none or "none").capitalize())] * setting.optional
    return nothing + [Option(key, *words) for key, words in setting.options().items()]


def number_box(setting: Setting) -> NumberBox:
    """If the setting is optional, 0 in the box stands for None."""
    low, high = setting.limits
    if setting.log and setting.kind is int:
        low = max(low, 1)
    return NumberBox(
        0 if setting.optional else max(low, -LARGEST),
        min(high, LARGEST),
        whole=setting.kind is int,
        step=setting.step,
        ladder=_ladder(setting),
        lowest_means=setting.none,
    )


def _ladder(setting: Setting) -> list[float]:
    """The values that the arrows visit on a log scale, well beyond the usual range."""
    if not (setting.log and setting.span):
        return []
    low, high = setting.span
    rungs = one_three_ten(round(math.log10(low)) - 1, round(math.log10(high)) + 1)
    if setting.kind is int and low % 10:  # sizes go by powers of two
        rungs = [2**power for power in range(13)]
    return [0, *rungs] if setting.none else rungs
