"""The actions of `dpd300 admin`, on a running or a stopped server."""
