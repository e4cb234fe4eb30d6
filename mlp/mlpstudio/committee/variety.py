"""How members differ beyond their rows. Averaging cancels the errors that they do not share, so
in every five, three depart from the design in a way that suits some tables better."""

from mlpstudio.data.preparation import Preparation
from mlpstudio.data.scaling import Scaling
from mlpstudio.nn.network import Network
from mlpstudio.project import Project
from mlpstudio.spec import MAX_SEED

SEED_STEP = 1_000_003  # so that the committees of neighbouring seeds share no member
# A member's number, modulo 5.
TRAINS_ON = 2  # keeps its last weights, as a mean bears more overfitting than one network does
FREER = 3  # is held back less, for the same reason
WITHOUT_RAMPS = 4  # which help where the truth has thresholds and hurt where it is smooth


def project_for(number: int, project: Project) -> Project:
    seed = (project.network.seed + SEED_STEP * number) % (MAX_SEED + 1)
    changes: dict[str, object] = {"network.seed": seed}
    if number % 5 == TRAINS_ON:
        changes["stopping.keep_best"] = False
    if number % 5 == FREER:
        changes["training.input_penalty"] = project.training.input_penalty / 3
        for at, layer in enumerate(project.network.hidden):
            changes[f"network.hidden.{at}.dropout"] = layer.dropout / 2
    return project.edit(changes)


def preparation_for(number: int, project: Project, shared: Preparation) -> Preparation:
    """What this member learns from: the shared inputs, or some of them."""
    # Whether a first layer has its skip depends on how many inputs there are.
    skips = any(layer.residual for layer in project.network.hidden[:1])
    if number % 5 != WITHOUT_RAMPS or skips or not shared.edges:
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
