"""Describes pictures on your own computer, and says only what it sees."""

import os

# The engine and the hub client report usage unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
