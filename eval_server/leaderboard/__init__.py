"""Challenges and their splits, stored results, ranking and leak detection."""
