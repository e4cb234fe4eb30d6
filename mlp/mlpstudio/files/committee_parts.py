"""A committee's other members as part of a network file, and back."""

from collections.abc import Mapping

from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.committee.members import MAX_SIZE, Committee, Member
from mlpstudio.committee.ranges import Ranges
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.spec import Spec


class _Seat(Spec):
    number: int = Field(ge=2, le=MAX_SIZE)
    epochs: int | None


class Seats(Spec):
    size: int = Field(default=1, ge=1, le=MAX_SIZE)
    others: tuple[_Seat, ...] = Field(default=(), max_length=MAX_SIZE)


def pack(committee: Committee) -> tuple[Seats, dict[str, Array]]:
    """Nothing changes these arrays, so they need no copy."""
    arrays = {"ranges": committee.ranges.network.state} if committee.ranges else {}
    for member in committee.others:
        arrays[f"member{member.number}"] = member.network.state
        arrays[f"member{member.number}_split"] = member.parts
    others = tuple(_Seat(number=each.number, epochs=each.epochs) for each in committee.others)
    return Seats(size=committee.size, others=others), arrays


def unpack(seats: Seats, arrays: Mapping[str, Array], model: Model) -> Committee:
    def fitting(name: str, shape: tuple[int, ...]) -> Array:
        if arrays[name].shape != shape:
            raise StudioError(f"The part {name!r} does not fit the rest.")
        return arrays[name]

    def like(network: Network, name: str) -> Network:
        return network.copy(fitting(name, network.state.shape))

    others = tuple(
        Member(
            seat.number,
            like(model.network, f"member{seat.number}"),
            fitting(f"member{seat.number}_split", (len(model.dataset),)),
            seat.epochs,
        )
        for seat in seats.others
    )
    if "ranges" not in arrays:
        return Committee(seats.size, others)
    blank = Ranges.blank(model.network.inputs, model.network.outputs)
    return Committee(seats.size, others, Ranges(like(blank.network, "ranges")))
