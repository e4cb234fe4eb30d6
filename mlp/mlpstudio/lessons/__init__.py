"""Lessons as data: their steps, goals and file, and marking the work that comes back."""

SUFFIX = ".lesson"
ATTACHMENT = "lesson"  # under this name a network file holds the progress of a student
