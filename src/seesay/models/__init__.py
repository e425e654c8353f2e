"""The models, each from its files to one of the protocols in `seesay.types`."""
