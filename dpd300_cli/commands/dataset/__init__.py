"""Commands that create or export a dataset."""
