"""Long runs of the real window that must end with no fault, no leftovers and flat memory.

python tests/benchmarks/endurance.py user [--count 20000] [--seed 0]
python tests/benchmarks/endurance.py resets [--count 500]
python tests/benchmarks/endurance.py training [--count 1800]    (seconds)

A fault is printed with the moves before it, and the run goes on; only a crash or a hang ends it.
On two cores, run the user twice at once: --count 10000, with --seed 1 and with --seed 2.
"""

import argparse
import faulthandler
import gc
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
from PySide6.QtCore import QEvent, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window
from mlpstudio import Model
from mlpstudio_app.memory import Collector
from random_user import RandomUser, wait

HANG_SECONDS = 240
MOST_MB = 800  # at rest, apart from what undo holds


def reset_after_training(window, count):
    for _ in range(count):
        window.document.player.play()
        wait(50)
        window.document.reset()


def at_rest(window):
    """MB apart from undo, once the window has done at once what it does every 15 seconds."""
    for _ in range(2):
        QApplication.instance().findChild(Collector).sweep()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    wait(100)  # for the memory to be handed back
    return in_use(window)


def in_use(window):
    return (psutil.Process().memory_info().rss - window.document.undo_stack.nbytes) / 1e6


def holds_too_much(window):
    """A job that is under way gets half a minute to end."""
    for _ in range(15):
        if in_use(window) <= MOST_MB or at_rest(window) <= MOST_MB:
            return False
        window.document.player.pause()
        wait(2000)
    return True


def standing(window, started):
    memory, document = at_rest(window), window.document
    models = sum(type(each) is Model for each in gc.get_objects())
    return (
        f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU, "
        f"{memory:.0f} MB and {document.undo_stack.nbytes / 1e6:.0f} MB for undo, {models} models, "
        f"{len(QApplication.allWidgets()):,} widgets, "
        f"{document.name} at epoch {document.model.history.epochs:,}"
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
        started, highest, trained_on = time.monotonic(), 0, set()
        player = window.document.player
        player.trained.connect(lambda: trained_on.add(player.model.dataset.schema.name))
        parts = max(10, count // 25)
        for part in range(1, parts + 1):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            if options.trial == "user":
                user.act(count // parts)
            elif options.trial == "resets":
                reset_after_training(window, count // parts)
            else:
                wait(1000 * count // parts)
            highest = max(highest, in_use(window))
            if holds_too_much(window):
                fault(f"Memory stays above {MOST_MB} MB")
                print(standing(window, started), flush=True)
            if part % (parts // 10) == 0:
                print(f"{part * count // parts:6}: {standing(window, started)}", flush=True)
        if user.log:
            print(f"{len(user.log):,} moves with those in dialogs, on {len(user.used)} controls")
        print(f"Trained on {', '.join(sorted(trained_on))}")
        print(f"At most {highest:.0f} MB apart from undo, counting jobs under way")
    leftovers = threading.enumerate()[1:] + psutil.Process().children(recursive=True)
    for text, times in faults.items():
        print(f"{times} × {text.strip().splitlines()[-1]}")
    print(f"{faults.total()} faults; left over: {leftovers or 'nothing'}")
    return bool(faults.total() or leftovers)


if __name__ == "__main__":
    sys.exit(main())
