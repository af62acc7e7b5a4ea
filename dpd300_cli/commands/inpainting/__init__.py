"""Commands that run inpainting methods."""
