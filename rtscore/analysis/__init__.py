"""Slices, intervals and paired tests, built once on the addable counts for every metric."""
