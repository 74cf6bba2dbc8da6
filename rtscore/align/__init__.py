"""Optimal matchings and alignments, on integers alone. Nothing here knows about files, text or metrics."""
