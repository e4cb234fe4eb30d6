"""Data whose rows are pictures: reading them, and making new ones look like those trained on."""
