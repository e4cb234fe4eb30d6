"""Additions to a training step that are off unless a setting asks for them."""
