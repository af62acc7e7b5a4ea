"""Worker processes, and the services that send them jobs."""
