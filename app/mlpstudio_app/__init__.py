"""The MLP Studio window."""
