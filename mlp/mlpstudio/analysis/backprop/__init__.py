"""The working of backpropagation: formulas with their numbers, ready to be typeset."""
