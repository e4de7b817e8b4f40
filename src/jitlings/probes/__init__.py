"""What a function does when it is traced. Only these modules know the frameworks' internals."""
