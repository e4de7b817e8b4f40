"""Find the cause of a tracing fault."""
