"""Results as text and HTML, and the widgets."""
