"""Showing outcomes: as tables for the terminal and for export, as a page, and as figures."""
