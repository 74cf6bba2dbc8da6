"""The release number, which is part of every result's signature."""

__version__ = "0.2.0"
