"""The one exception that jitlings raises on purpose."""


class JitlingsError(Exception):
    """Bad input or a bad set-up. The message names the cause and what to do about it."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our own frames.
        return [str(self)]
