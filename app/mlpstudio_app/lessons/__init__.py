"""Playing, writing and marking lessons."""

from mlpstudio.lessons import SUFFIX

LESSON_FILES = f"Lessons (*{SUFFIX})"
