"""The instructor's side: hand the course out, take work in, and grade a class."""
