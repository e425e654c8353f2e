"""`seesay study`: the experiments of the two papers, on any captioned dataset."""
