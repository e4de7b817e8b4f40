"""The shipped JupyterHub configuration, on a real hub."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import requests
from classroom.work import wait_for, write
from traitlets.config.loader import PyFileConfigLoader

from jitlings.grading.limits import end_process

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="JupyterHub needs POSIX.")
SHIPPED = Path(__file__).parents[2] / "deploy" / "jupyterhub_config.py"
# A test may make no Unix accounts, so it swaps the two parts that need them.
FOR_THE_TEST = """
load_subconfig("jupyterhub_config.py")
c.JupyterHub.authenticator_class = "shared-password"
c.SharedPasswordAuthenticator.user_password = "for this test only"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{root}/home/{{username}}"
c.Spawner.args = ["--allow-root"]
c.Spawner.start_timeout = c.Spawner.http_timeout = 240
c.JupyterHub.bind_url = "http://127.0.0.1:{0}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
"""


def test_it_is_closed_by_default():
    config = PyFileConfigLoader(str(SHIPPED)).load_config()
    assert config.JupyterHub.bind_url.startswith("http://127.0.0.1:")
    assert (config.Authenticator.allow_all, config.Authenticator.allowed_users) == (False, set())
    assert config.JupyterHub.authenticator_class == "pam"
    assert config.JupyterHub.spawner_class == "localprocess"


@pytest.fixture
def hub(tmp_path):
    if not shutil.which("configurable-http-proxy"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("No configurable-http-proxy on PATH.")
    with ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        ports = [server.getsockname()[1] for server in free]
    shutil.copy(SHIPPED, tmp_path)
    config = FOR_THE_TEST.format(*ports, root=tmp_path)
    write(tmp_path, {"learners.txt": "ada\nbo\n", "test_config.py": config})
    command = [sys.executable, "-m", "jupyterhub", "-f", "test_config.py"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process:

        def is_up():
            assert process.poll() is None
            with suppress(requests.ConnectionError):
                return visitor().get(f"http://127.0.0.1:{ports[0]}/hub/login").ok

        try:
            wait_for(is_up)
            yield f"http://127.0.0.1:{ports[0]}"
        finally:
            end_process(process.pid)


def visitor():
    session = requests.Session()
    session.trust_env = False  # No proxy stands between us and loopback.
    return session


def log_in(hub, name):
    session = visitor()
    session.get(f"{hub}/hub/login")
    form = {"username": name, "password": "for this test only", "_xsrf": session.cookies["_xsrf"]}
    return session, session.post(f"{hub}/hub/login", data=form)


def contents(session, hub, user, path, **request):
    token = next(c.value for c in session.cookies if c.name == "_xsrf" and "/user/" in c.path)
    url = f"{hub}/user/{user}/api/contents/{path}"
    method = "PUT" if request else "GET"
    return session.request(method, url, headers={"X-XSRFToken": token}, **request)


def test_two_learners_get_a_working_folder_each(hub, tmp_path):
    assert log_in(hub, "stranger")[1].status_code == 403
    (ada, _), (bo, _) = log_in(hub, "ada"), log_in(hub, "bo")
    for name, session in (("ada", ada), ("bo", bo)):
        landing = f"{hub}/user/{name}/lab/tree/notebooks/00_start_here.ipynb"
        wait_for(lambda s=session, n=name, url=landing: s.get(f"{hub}/user/{n}/").url == url)
        listing = contents(session, hub, name, "").json()["content"]
        assert sorted(item["name"] for item in listing) == ["exercises", "notebooks"]

    path = "exercises/00_start_here.ipynb"
    edited = contents(ada, hub, "ada", path).json()
    edited["content"]["cells"][0]["source"] = "Ada was here"
    assert contents(ada, hub, "ada", path, data=json.dumps(edited)).ok
    assert "Ada was here" in (tmp_path / "home/ada/jitlings-course" / path).read_text()
    assert "Ada was here" not in contents(bo, hub, "bo", path).text
    assert contents(bo, hub, "ada", path).status_code == 403
    assert (tmp_path / "home/ada/jitlings-course").stat().st_mode & 0o077 == 0
