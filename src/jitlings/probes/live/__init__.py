"""The probes behind the widgets: they watch code run, and record what there is to draw."""
