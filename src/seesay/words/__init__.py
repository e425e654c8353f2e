"""The English of captions: their nouns, what those name, and how a sentence may go."""
