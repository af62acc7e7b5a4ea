"""The files that a server writes: entries and their events, its address, and backups."""
