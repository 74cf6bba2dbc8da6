"""Subtitles, which show words more often than they are said."""
