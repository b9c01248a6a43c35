"""A real server, asked by this account and by another."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

NOBODY = 65534
_ASK = """
import encodings.idna, http.client, json, os, sys
user, port, requests = json.loads(sys.argv[1])
os.setuid(user)
for method, path, headers in requests:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, headers=headers)
    answer = connection.getresponse()
    print(json.dumps([answer.status, answer.getheader("set-cookie"), answer.getheader("location")]))
"""
_WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
PAGE, STREAM = ("GET", "/", {}), ("GET", "/_stcore/stream", _WEBSOCKET)
DATA = [PAGE, STREAM, ("GET", "/media/a.csv", {}), ("PUT", "/_stcore/upload_file/a/b", {})]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The port, and the key in the link that was printed."""
    if not hasattr(os, "geteuid") or os.geteuid():
        pytest.skip("Only root can ask as a second account")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("door")
    command = [
        sys.executable,
        "-um",
        "leakcore",
        "app",
        "--no-browser",
        f"--port={port}",
        f"--workspace={folder}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        try:
            key = next(found[1] for line in running.stdout if (found := re.search(r"key=(\S+)", line)))
            while running.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                with pytest.raises(subprocess.TimeoutExpired):
                    running.wait(0.1)
            yield port, key
        finally:
            running.kill()


def ask(user, port, requests):
    printed = subprocess.check_output([sys.executable, "-c", _ASK, json.dumps([user, port, requests])])
    return [json.loads(line) for line in printed.splitlines()]


def test_the_account_that_started_it_is_asked_for_nothing(server):
    assert [status for status, *_ in ask(0, server[0], [PAGE, STREAM])] == [200, 101]


def test_another_account_is_refused_wherever_there_is_data(server):
    ask(0, server[0], [PAGE])
    wrong = [("GET", "/?key=wrong", {}), ("GET", "/", {"Cookie": f"leakcore-{server[0]}="})]
    assert {status for status, *_ in ask(NOBODY, server[0], DATA + wrong)} == {403}


def test_the_printed_link_lets_another_account_in(server):
    port, key = server
    [(status, cookie, address)] = ask(NOBODY, port, [("GET", f"/?key={key}&run=7", {})])
    assert (status, address) == (307, f"http://127.0.0.1:{port}/?run=7") and "HttpOnly" in cookie
    given = [
        (method, path, headers | {"Cookie": cookie.partition(";")[0]})
        for method, path, headers in (PAGE, STREAM)
    ]
    assert [status for status, *_ in ask(NOBODY, port, given)] == [200, 101]
