"""Data sets, and their preparation for a network."""

from importlib import import_module

# Importing these fills the registry of built-in data, in the order that the window shows.
for _module in "patterns", "functions", "bundled":
    import_module(f"{__name__}.{_module}")
