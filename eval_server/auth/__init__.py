"""API keys, permissions and the Hugging Face sign-in."""
