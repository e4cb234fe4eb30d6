"""How a network learns. Start at `Trainer._step` in trainer.py, then read optimizers.py.

The folders can wait: measuring/ draws up the history, checkpoints/ lets a run go back or resume,
and extras/ freezes layers and moves pictures.
"""
