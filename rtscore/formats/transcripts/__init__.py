"""Written transcripts and plain text, and the signs that tell their layout from their speech."""
