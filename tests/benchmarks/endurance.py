"""Long runs of the real window that must end with no fault, no leftovers and flat memory.

python tests/benchmarks/endurance.py user [--count 20000] [--seed 0]
python tests/benchmarks/endurance.py resets [--count 500]
python tests/benchmarks/endurance.py training [--count 1800]    (seconds)

On two cores, run the user twice at once: --count 10000, with --seed 1 and with --seed 2.
"""

import argparse
import faulthandler
import math
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import psutil
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window
from random_user import RandomUser, wait

HANG_SECONDS = 240
MOST_MB = 800  # at rest, apart from what undo holds


def reset_after_training(window, count):
    for _ in range(count):
        window.document.player.play()
        wait(50)
        window.document.reset()


def holds_too_much(window):
    return psutil.Process().memory_info().rss - window.document.undo_stack.nbytes > MOST_MB * 1e6


def standing(window, started):
    memory, document = psutil.Process().memory_info().rss, window.document
    return (
        f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU, "
        f"{memory / 1e6:.0f} MB, {document.undo_stack.nbytes / 1e6:.0f} MB for undo, "
        f"{len(QApplication.allWidgets()):,} widgets, epoch {document.model.history.epochs:,}"
    )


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
            if "This plugin does not support" in text:
                return
            if text not in faults:
                print(text, "after:", *user.log[-10:], sep="\n    ", flush=True)
            faults[text] += 1

        sys.excepthook = lambda *error: fault("".join(traceback.format_exception(*error, -8)))
        threading.excepthook = lambda error: sys.excepthook(*error[:3])
        sys.unraisablehook = lambda error: sys.excepthook(*error[:3])
        warnings.simplefilter("always")
        warnings.showwarning = lambda text, kind, *place: fault(f"{text} {place[:2]}")
        qInstallMessageHandler(lambda kind, context, text: fault(text))
        window.document.player.set_speed(math.inf)
        if options.trial == "training":
            window.document.edit("Endurance", {"stopping.epochs": 100_000_000})
            window.document.player.play()
        started = time.monotonic()
        parts = max(10, count // 25)
        for part in range(1, parts + 1):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            if options.trial == "user":
                user.act(count // parts)
            elif options.trial == "resets":
                reset_after_training(window, count // parts)
            else:
                wait(1000 * count // parts)
            if holds_too_much(window):
                window.document.player.pause()
                wait(30_000)  # until what was dropped has been collected
                if holds_too_much(window):
                    fault(f"Memory stays above {MOST_MB} MB")
            if part % (parts // 10) == 0:
                print(f"{part * count // parts:6}: {standing(window, started)}", flush=True)
        if user.log:
            print(f"{len(user.log):,} moves with those in dialogs, on {len(user.used)} controls")
    leftovers = threading.enumerate()[1:] + psutil.Process().children(recursive=True)
    print(f"{faults.total()} faults; left over: {leftovers or 'nothing'}")
    return bool(faults.total() or leftovers)


if __name__ == "__main__":
    sys.exit(main())
