"""The loss and score of every member of a stack, each on its own rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.comparison.stack.network import StackedNetwork
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Examples
from mlpstudio.training.measuring.evaluator import Scorer, balancing_row_weights
from mlpstudio.training.measuring.scoring import AnswerScale, Scoring


class _Group:
    """Members with equally many rows, and few enough for their signals to stay in the cache."""

    def __init__(
        self,
        like: Network,
        examples: Sequence[Examples],
        scorings: Sequence[Scoring],
    ) -> None:
        self.count = examples[0].count
        self.network = StackedNetwork([like] * len(examples))
        self.inputs = np.stack([member.x.T for member in examples], axis=1)
        self.y = np.stack([member.y for member in examples], axis=1)
        variance = np.stack(list(map(Scoring.variance, scorings, examples)), axis=1)
        metric, decisions = scorings[0].metric, [each.decision for each in scorings]
        cutoffs = weights = None
        if any(each and not each.is_likeliest for each in decisions):
            cutoffs = np.stack([each.cutoffs for each in decisions if each], axis=1)[..., None]
        if metric == "balanced_accuracy":
            weights = np.stack([balancing_row_weights(member) for member in examples])
        scales = [each.scale for each in scorings if each.scale]
        scale = AnswerScale(*np.stack(scales, axis=2)) if scales else None
        one_class_per_row = examples[0].one_class_per_row
        self.scorer = Scorer(self.y, variance, metric, one_class_per_row, cutoffs, weights, scale)


class StackEvaluator:
    def __init__(
        self,
        like: Network,
        loss: Loss,
        examples: Sequence[Examples],
        scorings: Sequence[Scoring],
    ) -> None:
        self._loss = loss
        by_count = defaultdict(list)
        for member, rows in enumerate(examples):
            by_count[rows.count].append(member)
        self._groups = []
        for count, members in by_count.items():
            pieces = min(-(-len(members) * count // like.chunk_size), len(members))
            for piece in np.array_split(members, pieces):
                rules = [scorings[at] for at in piece]
                group = _Group(like, [examples[at] for at in piece], rules)
                self._groups.append((piece, group))

    def __call__(self, parameters: Array) -> Array:
        """Shape (members, 2): the loss and score, as means per row."""
        figures = np.empty((len(parameters), 2))
        for members, group in self._groups:
            group.network.parameters[:] = parameters[members]
            last = group.network.last_signals(group.inputs)
            losses = self._loss.measure(last.sums, last.outputs, group.y).sum(axis=(0, 2))
            figures[members, 0] = losses.astype(float) / group.count
            figures[members, 1] = (group.count - group.scorer.misses(last.outputs)) / group.count
        return figures
