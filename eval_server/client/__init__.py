"""The HTTP client behind `dpd300 pull`, `submit`, `report --from` and `admin --to`."""
