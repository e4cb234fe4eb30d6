"""How a network learns. Start at `Trainer._step` in trainer.py, then read optimizers.py."""
