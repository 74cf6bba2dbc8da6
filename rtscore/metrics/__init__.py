"""The metrics. `table.py` lists them; each has a module that begins with its definition."""
