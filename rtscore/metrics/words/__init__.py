"""Word error rates. They differ in which words may pair, and share everything else."""
