"""Why diarization is wrong. `why.py` has the causes and their order."""
