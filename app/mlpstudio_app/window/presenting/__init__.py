"""The window on a projector, and its help."""
