"""Adapting the captioner to a dataset. Only `fitting` needs PyTorch."""
