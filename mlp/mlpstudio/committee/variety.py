"""Members that differ in kind. Ramps help where the truth has thresholds and hurt where it is
smooth, so two members in five do without them."""

from mlpstudio.data.preparation import Preparation
from mlpstudio.data.scaling import Scaling
from mlpstudio.nn.network import Network
from mlpstudio.project import Project


def preparation_for(number: int, project: Project, shared: Preparation) -> Preparation:
    """What this member learns from: the shared inputs, or some of them."""
    # Whether a first layer has its skip depends on how many inputs there are.
    skips = any(layer.residual for layer in project.network.hidden[:1])
    if number % 5 not in (3, 0) or skips or not shared.edges:
        return shared
    plain = shared.edit({"edges": {}})
    kept, scaling = _places(plain, shared), shared.inputs
    center, spread = (tuple(each[at] for at in kept) for each in (scaling.center, scaling.spread))
    return plain.model_copy(update={"inputs": Scaling(center=center, spread=spread)})


def widened(network: Network, project: Project, own: Preparation, shared: Preparation) -> Network:
    """The same answers from the shared inputs, with weights of 0 on those that it never had."""
    if own is shared:
        return network
    wide = project.network.build(shared.width, network.outputs)
    first, narrow = wide.layers[0].weights, network.layers[0].weights
    first[:] = 0
    first[_places(own, shared)] = narrow
    wide.state[first.size :] = network.state[narrow.size :]
    return wide


def _places(own: Preparation, shared: Preparation) -> list[int]:
    place = {feature: at for at, feature in enumerate(shared.define_features())}
    return [place[feature] for feature in own.define_features()]
