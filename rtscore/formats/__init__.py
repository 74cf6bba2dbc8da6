"""Readers and writers. Each format is one module that yields the types of `rtscore.model`."""
