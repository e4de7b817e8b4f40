"""Build the notebooks from their sources under `course/`."""
