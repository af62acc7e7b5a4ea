"""Publishing the dataset and the server on the Hugging Face Hub."""
