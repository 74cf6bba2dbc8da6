"""NIST's formats, and others with a record of fields on each line."""
