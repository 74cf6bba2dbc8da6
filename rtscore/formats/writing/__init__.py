"""What `convert` writes, and how a file is written."""
