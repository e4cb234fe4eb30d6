"""The network drawn as neurons and edges."""
