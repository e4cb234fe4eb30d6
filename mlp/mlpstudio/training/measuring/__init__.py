"""Losses and scores between epochs. Nothing here changes what a step learns."""
