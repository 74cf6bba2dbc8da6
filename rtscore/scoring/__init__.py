"""Running one metric: settling its settings, loading and checking its inputs, and scoring every pair."""
