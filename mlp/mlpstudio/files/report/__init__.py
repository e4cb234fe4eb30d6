"""A run as one self-contained web page."""

from mlpstudio.files.report.page import write_report
from mlpstudio.files.report.subject import Figure, Reproduction, Subject

__all__ = ["Figure", "Reproduction", "Subject", "write_report"]
