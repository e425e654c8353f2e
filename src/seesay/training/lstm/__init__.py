"""`seesay train`: the CNN + LSTM captioners of the two papers."""
