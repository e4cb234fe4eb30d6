"""Who sits on a committee, and who may answer for which row."""

from dataclasses import dataclass

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.committee.ranges import Ranges
from mlpstudio.data.split import TEST, TRAIN, Split
from mlpstudio.nn.network import Network
from mlpstudio.setting import declared, setting
from mlpstudio.spec import Spec

USUAL_SIZE, MAX_SIZE = 5, 50


class _Size(Spec):
    committee: int = setting(
        1,
        "Committee",
        "How many networks train, each on other rows, and answer as one.",
        ge=1,
        le=MAX_SIZE,
    )


(SIZE,) = declared(_Size)


@dataclass(frozen=True, eq=False)
class Member:
    number: int  # from 2
    network: Network
    # For each row: TRAIN, VALIDATION if it chose when this member stopped, or TEST if neither.
    parts: Array
    epochs: int | None  # how many were asked for, or None if the stopping rules decided


@dataclass(frozen=True, eq=False)
class Committee:
    """Member 1 is the model's own network, which the timeline and the views follow. The others
    are finished, and share its preparation. A plain model is a committee of one."""

    size: int = 1
    others: tuple[Member, ...] = ()  # those trained so far
    ranges: Ranges | None = None  # for numbers, once all are trained

    @property
    def count(self) -> int:
        """How many members answer."""
        return len(self.others) + 1

    @property
    def is_complete(self) -> bool:
        return self.count == self.size

    def resized(self, size: int) -> "Committee":
        """Another size deals other folds, so its members have yet to train."""
        return self if size == self.size else Committee(size)

    def networks(self, first: Network) -> list[Network]:
        """All that answer, in the precision of the first."""
        return [first, *(member.network.copy(dtype=first.dtype) for member in self.others)]

    def training_rows(self, split: Split) -> Array:
        """Those that any member learned from."""
        others = (each.parts == TRAIN for each in self.others)
        return np.flatnonzero(np.any([split.parts() == TRAIN, *others], axis=0))

    def shares(self, split: Split, rows: Array | None) -> Array | None:
        """(members, rows): each member's say in a score on these rows, or None for equal says.

        On a held-out row, only members that neither learned from it nor stopped by it have one.
        Member 1 stops by the validation rows, so it answers one only if no other member can.
        Everyone answers the training rows of `split`, whose score flatters anyway.
        """
        if rows is None or not self.others:
            return None
        parts = split.parts()[rows]
        unseen = np.array([member.parts[rows] == TEST for member in self.others])
        says = np.vstack([(parts == TEST) | ~unseen.any(axis=0), unseen]) | (parts == TRAIN)
        shares: Array = says / says.sum(axis=0)
        return shares


def mean_of(outputs: list[Array], shares: Array | None = None) -> Array:
    """Of each member's (rows, outputs)."""
    if len(outputs) == 1:
        return outputs[0]
    mean: Array = (
        np.mean(outputs, axis=0) if shares is None else np.einsum("mr,mro->ro", shares, outputs)
    )
    return mean
