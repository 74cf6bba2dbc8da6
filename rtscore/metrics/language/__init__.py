"""Metrics of language detection."""
