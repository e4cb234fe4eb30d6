"""Lessons as data: their steps, goals and file, and marking the work that comes back."""

SUFFIX = ".lesson"
