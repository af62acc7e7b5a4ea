"""The protocol's metrics, as plain functions of arrays."""
