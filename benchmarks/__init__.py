"""Speed and memory, side by side with peers. Run `make bench`, or `make bench ONLY="der words"`."""
