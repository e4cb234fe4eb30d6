"""Gradient descent: optimizers, batches, stopping and the record of a run."""
