"""`seesay tune`, which adapts the captioner to a dataset, and what it shares with `seesay train`."""
