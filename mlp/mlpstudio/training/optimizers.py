"""Update rules, with PyTorch's conventions. Each works in place on the flat parameter vector,
and may use up the gradient as scratch space. A stack of networks has one such vector per row,
and may have a column of rates."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.registry import Registered, Registry

EPSILON = 1e-8
Rate = float | Array


def _like(values: Array, factor: Rate) -> Array:
    """`factor` in the precision of `values`, so that a stack rounds as a single network does."""
    return np.asarray(factor, values.dtype)


class Optimizer(Registered):
    memories: ClassVar[int] = 0  # how many numbers it remembers per parameter
    usual_rate: ClassVar[float]

    def __init__(self, parameters: Array) -> None:
        self.steps = 0
        self.memory = np.zeros((self.memories, *parameters.shape), parameters.dtype)

    def step(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        self.steps += 1
        self.update(parameters, gradient, rate)
        if self.steps % 128 == 0:
            # A dead unit's memory decays into subnormal numbers, which many CPUs crawl through.
            self.memory[np.abs(self.memory) < 1e-30] = 0

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        raise NotImplementedError


OPTIMIZERS = Registry[Optimizer]("optimizer")
OptimizerKey = Annotated[str, AfterValidator(OPTIMIZERS.known)]


@OPTIMIZERS.register
class SGD(Optimizer):
    """Plain gradient descent: step downhill by the rate times the gradient."""

    key, title, usual_rate = "sgd", "SGD", 0.1

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        gradient *= _like(gradient, rate)
        parameters -= gradient


@OPTIMIZERS.register
class Momentum(Optimizer):
    """Gradient descent that keeps 90% of its last step, like a ball rolling downhill."""

    key, title, usual_rate, memories = "momentum", "Momentum", 0.02, 1

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        velocity = self.memory[0]
        velocity *= 0.9
        velocity += gradient
        parameters -= np.multiply(velocity, _like(velocity, rate), gradient)


@OPTIMIZERS.register
class RMSprop(Optimizer):
    """Divides each step by the recent size of that parameter's gradient."""

    key, title, usual_rate, memories = "rmsprop", "RMSprop", 0.003, 1

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        mean_square = self.memory[0]
        mean_square *= 0.99
        mean_square += 0.01 * np.square(gradient)
        gradient /= np.sqrt(mean_square) + EPSILON
        gradient *= _like(gradient, rate)
        parameters -= gradient


@OPTIMIZERS.register
class Adam(Optimizer):
    """Momentum and RMSprop together: a good first choice for most data.

    The step is rate · mean / (√mean_square + ε), over fading averages of the gradient. Keeping
    fading sums instead, and dividing by their total weight last, saves passes over the vectors.
    """

    key, title, usual_rate, memories = "adam", "Adam", 0.003, 2
    beta1, beta2 = 0.9, 0.999

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        total, total_square = self.memory[0], self.memory[1]
        total *= _like(total, self.beta1)
        total += gradient
        total_square *= _like(total, self.beta2)
        total_square += np.square(gradient, gradient)

        weight = (1 - self.beta1**self.steps) / (1 - self.beta1)
        root_weight = ((1 - self.beta2**self.steps) / (1 - self.beta2)) ** 0.5
        step = np.sqrt(total_square, gradient)
        step += _like(step, EPSILON * root_weight)
        np.divide(total, step, step)
        step *= _like(step, rate * root_weight / weight)
        parameters -= step


@OPTIMIZERS.register
class AdamW(Adam):
    """Adam that also shrinks every parameter a little at each step (weight decay 0.01)."""

    key, title = "adamw", "AdamW"

    def update(self, parameters: Array, gradient: Array, rate: Rate) -> None:
        parameters *= _like(parameters, 1 - rate * 0.01)
        super().update(parameters, gradient, rate)
