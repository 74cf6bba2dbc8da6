"""Tracks of positions, directions and sound events."""
