"""The leaderboard server: an event store, scoring workers, an HTTP API, Gradio pages and their client."""
