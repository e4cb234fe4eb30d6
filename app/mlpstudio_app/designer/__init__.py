"""The side panel in which the data, the network and its training are set."""
