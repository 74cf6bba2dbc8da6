"""Metrics of where talkers are."""
