"""One module for each tab that has Gradio event listeners. Submit and Try it are scripts in `static/`."""
