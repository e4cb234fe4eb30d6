"""Icons and data sets that ship with MLP Studio."""
