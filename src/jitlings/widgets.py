"""The widgets of the lessons. They take your own functions and objects too."""

from jitlings.display.widgets.question import predict, prints, raises

__all__ = ["predict", "prints", "raises"]
