"""Read an answer, run it in isolation, and give a result."""
