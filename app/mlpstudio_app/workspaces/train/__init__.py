"""The Train tab: the network, its answers and its loss."""
