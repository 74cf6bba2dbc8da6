"""From written text to comparable words: markup, normalisers and mapping rules."""
