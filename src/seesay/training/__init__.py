"""Adapting the captioner to a dataset. Only `learner` and `fitting` need PyTorch."""
