"""Options that several commands share. Each function adds its options to the given `parser`."""
