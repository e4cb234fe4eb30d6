"""What the layers are called on every page."""

from mlpstudio.nn.network import Network


def layer_titles(network: Network) -> list[str]:
    return [*(f"Layer {number}" for number in range(1, len(network.layers))), "Output"]


def layer_details(network: Network) -> list[str]:
    return [
        f"{title}: {layer.units:,} × {layer.activation.title}"
        + (f", {layer.norm.key} norm" if layer.norm else "")
        + ", skip" * layer.has_skip
        for title, layer in zip(layer_titles(network), network.layers)
    ]
