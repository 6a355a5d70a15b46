"""Grids and ratings as JSON, and the rater's jobs."""
