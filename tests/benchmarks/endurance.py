"""Long runs of the real window that must end with no fault, no leftovers and flat memory.

python tests/benchmarks/endurance.py user [--count 20000] [--seed 0]
python tests/benchmarks/endurance.py resets [--count 500]
python tests/benchmarks/endurance.py training [--count 1800]    (seconds)
"""

import argparse
import faulthandler
import math
import sys
import tempfile
import threading
import traceback
import warnings
from collections import Counter
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, QTimer, qInstallMessageHandler

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window
from random_user import RandomUser

HANG_SECONDS = 240


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def reset_after_training(window, count):
    for _ in range(count):
        window.document.player.play()
        wait(50)
        window.document.reset()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["user", "resets", "training"])
    parser.add_argument("--count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    count = options.count or {"user": 20_000, "resets": 500, "training": 1800}[options.trial]
    faulthandler.enable()
    with isolated_window() as window, tempfile.TemporaryDirectory() as folder:
        user, faults = RandomUser(window, folder, options.seed), Counter()

        def fault(text):
            if text not in faults and "This plugin does not support" not in text:
                print(text, "after:", *user.log[-6:], sep="\n    ", flush=True)
            faults[text] += "This plugin does not support" not in text

        sys.excepthook = lambda *error: fault("".join(traceback.format_exception(*error, -5)))
        warnings.showwarning = lambda text, kind, *place: fault(f"{text} {place[:2]}")
        qInstallMessageHandler(lambda kind, context, text: fault(text))
        window.document.player.set_speed(math.inf)
        if options.trial == "training":
            window.document.edit("Endurance", {"stopping.epochs": 100_000_000})
            window.document.player.play()
        parts = max(10, count // 200)
        for part in range(1, parts + 1):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            if options.trial == "user":
                user.act(count // parts)
            elif options.trial == "resets":
                reset_after_training(window, count // parts)
            else:
                wait(1000 * count // parts)
            if part % (parts // 10) == 0:
                memory = psutil.Process().memory_info().rss / 1e6
                epochs = window.document.model.history.epochs
                print(f"{part * count // parts:6}: {memory:.0f} MB, epoch {epochs:,}", flush=True)
    leftovers = threading.enumerate()[1:] + psutil.Process().children(recursive=True)
    print(f"{faults.total()} faults; left over: {leftovers or 'nothing'}")
    return bool(faults.total() or leftovers)


if __name__ == "__main__":
    sys.exit(main())
