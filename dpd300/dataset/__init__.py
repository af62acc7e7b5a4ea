"""Building, reading and exporting the public dataset."""
