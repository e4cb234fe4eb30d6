"""From a table to a data set, by way of a preview in which every guess can be overruled."""
