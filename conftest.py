"""Set-up that the notebooks need as well as the tests."""

import os
import tempfile

import jitlings  # noqa: F401  (It sets the frameworks' start-up variables.)

# The notebooks' stored outputs show no progress, and tests must not touch the learner's own.
_home = tempfile.TemporaryDirectory()
os.environ["JITLINGS_HOME"] = _home.name
