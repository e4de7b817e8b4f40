"""The learner's working folder: their copy of the course, and their progress."""
