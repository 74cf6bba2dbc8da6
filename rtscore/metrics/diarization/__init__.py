"""Metrics of who spoke when. All of them read one `Sweep`."""
