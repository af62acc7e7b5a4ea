"""The Gradio pages and HTML templates. Uploads from a page use the HTTP API."""
