"""Figures about a network or a run. The window shows these, and Python can call them."""
