"""Mathematical type, for Backprop's working and for formulas in running text."""
