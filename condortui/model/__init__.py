"""Types and ids in HTCondor's own nouns."""
