"""How the next step takes one parameter from its old value to its new one."""

from dataclasses import dataclass, replace

import numpy as np

from mlpstudio.analysis.formula import Formula, Quantity, Term, digits_for, long_sum, term
from mlpstudio.analysis.row_formulas import parameter_quantity
from mlpstudio.analysis.trace import NextStep
from mlpstudio.arrays import Array
from mlpstudio.training.optimizers import EPSILON, Adam, AdamW, Momentum, RMSprop


@dataclass(frozen=True)
class Update:
    """new = old − rate · (mean_gradient + from_l1 + from_l2) + from_optimizer"""

    old: float
    row_gradients: Array  # for `step.rows[: step.traced]`
    mean_gradient: float  # over the whole batch
    from_l1: float
    from_l2: float
    gradient: float
    rate: float
    from_optimizer: float  # how far the step is from plain gradient descent's
    new: float
    formulas: tuple[Formula, ...]  # keys: mean, penalty (if any), the optimizer's own, update


def update_of(step: NextStep, index: int) -> Update:
    old, settings = parameter_quantity(step.network, index), step.settings
    mean = Quantity("ḡ", float(step.mean_gradient[index]))
    rows = step.row_gradients(index)
    formulas = [_mean(step, rows, mean)]

    l1, l2 = (settings.l1, settings.l2) if old.letter == "w" else (0.0, 0.0)
    from_l1 = term(Quantity("λ₁", l1), Quantity("sign w", float(np.sign(old.value))))
    from_l2 = term(Quantity("λ₂", l2), old)
    gradient = mean
    if l1 or l2:
        gradient = Quantity("g", float(step.gradient[index]))
        terms = [term(mean), *(one for one in (from_l1, from_l2) if one.factors[0].value)]
        formulas.append(Formula("penalty", "With the penalty", gradient, tuple(terms)))
    formulas += _optimizer(step, index, old, gradient)

    new = float(step.new[index])
    plain = old.value - step.rate * gradient.value
    only_rounding = abs(new - plain) <= abs(np.spacing(step.new[index]))
    return Update(
        old=old.value,
        row_gradients=rows,
        mean_gradient=mean.value,
        from_l1=from_l1.value,
        from_l2=from_l2.value,
        gradient=gradient.value,
        rate=step.rate,
        from_optimizer=0.0 if settings.optimizer == "sgd" or only_rounding else new - plain,
        new=new,
        formulas=tuple(formulas),
    )


def _mean(step: NextStep, rows: Array, mean: Quantity) -> Formula:
    size = len(step.rows)

    def share(place: int) -> Term:
        gradient = Quantity("g", float(rows[place]), None, (place + 1,))
        return term(Quantity("1/n", 1 / size), gradient)

    formula = long_sum("mean", "Mean over the batch", mean, rows / size, share)
    if step.traced == size:
        return formula
    shown = sum(one.value for one in formula.terms)
    return replace(formula, left_out=size - len(formula.terms), rest=mean.value - shown)


def _optimizer(step: NextStep, index: int, old: Quantity, g: Quantity) -> list[Formula]:
    optimizer, rate = step.optimizer, Quantity("η", step.rate)
    before, after = step.memory_before[:, index].tolist(), optimizer.memory[:, index].tolist()
    new = old._replace(letter=old.letter + "′", value=float(step.new[index]))

    def remembered(key: str, letter: str, rule: str, was: float, now: float) -> Formula:
        title, result = key.replace("_", " ").capitalize(), Quantity(letter + "′", now)
        both, digits = (Quantity(letter, was), g), digits_for(was, now)
        return Formula(key, title, result, rule=rule, arguments=both, rule_digits=digits)

    def update(rule: str, *others: Quantity) -> Formula:
        return Formula("update", "Update", new, rule=rule, arguments=(old, rate, *others))

    if isinstance(optimizer, Adam):
        formulas, corrected = _adam_averages(optimizer, before, after, g)
        start = "{0} · (1 − 0.01 · {1})" if isinstance(optimizer, AdamW) else "{0}"
        return [*formulas, update(f"{start} − {{1}} · {{2}} / (√{{3}} + {EPSILON})", *corrected)]
    if isinstance(optimizer, RMSprop):
        square = remembered("mean_square", "s", "0.99 · {0} + 0.01 · {1}²", before[0], after[0])
        return [square, update(f"{{0}} − {{1}} · {{2}} / (√{{3}} + {EPSILON})", g, square.result)]
    if isinstance(optimizer, Momentum):
        velocity = remembered("velocity", "v", "0.9 · {0} + {1}", before[0], after[0])
        return [velocity, update("{0} − {1} · {2}", velocity.result)]
    return [update("{0} − {1} · {2}", g)]


def _adam_averages(
    adam: Adam, before: list[float], after: list[float], g: Quantity
) -> tuple[list[Formula], list[Quantity]]:
    """In the textbook's terms: its averages are 1 − β times the fading sums that Adam keeps."""
    formulas, corrected = [], []
    kinds = ("mean", "m", adam.beta1, ""), ("mean_square", "v", adam.beta2, "²")
    for (key, letter, beta, power), was, now in zip(kinds, before, after):
        average = Quantity(letter + "′", (1 - beta) * now)
        corrected.append(Quantity(letter + "\u0302", average.value / (1 - beta**adam.steps)))
        formulas += [
            Formula(
                f"fading_{key}",
                f"Fading {key.replace('_', ' ')}",
                average,
                rule=f"{beta:g} · {{0}} + {1 - beta:g} · {{1}}{power}",
                arguments=(Quantity(letter, (1 - beta) * was), g),
                rule_digits=digits_for(was, now),
            ),
            Formula(
                f"corrected_{key}",
                "Corrected for starting at 0",
                corrected[-1],
                rule=f"{{0}} / (1 − {beta:g}^{{1}})",
                arguments=(average, Quantity("t", adam.steps)),
            ),
        ]
    return formulas, corrected
