"""Plots and drawings that the workspaces share."""
