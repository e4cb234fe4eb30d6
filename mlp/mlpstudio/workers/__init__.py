"""Worker processes, which comparisons and committees share."""
