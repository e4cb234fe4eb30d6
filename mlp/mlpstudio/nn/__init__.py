"""The network itself. Read layer.py, then network.py; activations.py and losses.py hold the
formulas that they call."""
