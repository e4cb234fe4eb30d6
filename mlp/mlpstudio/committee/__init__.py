"""Several networks, trained on different folds, that answer as one."""
