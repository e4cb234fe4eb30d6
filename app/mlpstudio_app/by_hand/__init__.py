"""Typing the rows and the weights of a worked example."""
