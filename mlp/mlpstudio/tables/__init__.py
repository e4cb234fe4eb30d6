"""Reads tables as people save them, and proposes what to learn from them."""
