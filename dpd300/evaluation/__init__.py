"""Reading, scoring and comparing submissions."""
