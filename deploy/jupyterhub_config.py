"""A hub for one class on one machine. docs/hosting.md says how to run it.

Each learner logs in with a Unix account, and their server runs as that account.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821

# Loopback only, since passwords would cross the network in the clear. Put HTTPS in front.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Only the accounts listed in learners.txt, beside this file, may log in.
learners = Path(__file__).with_name("learners.txt")
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allow_all = False
c.Authenticator.allow_existing_users = False
c.Authenticator.allowed_users = (
    set(learners.read_text(encoding="utf-8-sig").split()) if learners.exists() else set()
)

# The folder is filled by the learner's own process, so the hub writes nothing in a home as root.
# `jitlings start` adds only the notebooks that are not there.
start = """
umask 077
jitlings start "$HOME/jitlings-course" --no-launch --no-solutions &&
    exec jupyterhub-singleuser "$@"
"""
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = ["sh", "-c", start, "sh"]
c.Spawner.notebook_dir = "~/jitlings-course"
c.Spawner.default_url = "/lab/tree/notebooks/00_start_here.ipynb"
c.Spawner.environment = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
c.Spawner.http_timeout = 120  # A whole class logs in at once.
