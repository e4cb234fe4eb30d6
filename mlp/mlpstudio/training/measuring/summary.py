"""A run in brief: where it began and where it stands."""

from dataclasses import dataclass

import numpy as np

from mlpstudio.nn.network import Network


@dataclass(frozen=True)
class Summary:
    epochs: int
    stop_reason: str | None
    first_loss: float
    last_loss: float
    first: Network  # `first.layers[i].weights` and `.biases` are the starting values
    last: Network

    @property
    def loss_ratio(self) -> float:
        """The last training loss as a share of the first."""
        return self.last_loss / self.first_loss if self.first_loss else float("nan")

    def __str__(self) -> str:
        lines = [
            f"Epochs: {self.epochs}",
            f"Loss: {self.first_loss:.6g} at first, {self.last_loss:.6g} at last "
            f"(ratio {self.loss_ratio:.4g})",
        ]
        with np.printoptions(precision=4, suppress=True, threshold=100):
            for number, (first, last) in enumerate(zip(self.first.layers, self.last.layers), 1):
                for when, layer in ("first", first), ("last", last):
                    lines.append(f"\nLayer {number}, {when} weights:\n{layer.weights}")
                    lines.append(f"Layer {number}, {when} biases:\n{layer.biases}")
        return "\n".join(lines)
