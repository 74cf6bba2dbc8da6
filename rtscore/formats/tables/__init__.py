"""Named columns, from CSV files, workbooks, JSON records and DataFrames."""
