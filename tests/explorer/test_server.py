"""The server's guards, and the command that starts it."""

import json
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from cardume.cli import main
from cardume.explorer.server import MOST_BYTES

JSON = {"Content-Type": "application/json"}


def send(url, method, path, body=None, headers=JSON):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def test_it_serves_its_page_on_loopback_only(server):
    host, port = server.server_address
    status, text, headers = send(server.url, "GET", "/", headers={"Host": f"localhost:{port}"})
    assert (host, status) == ("127.0.0.1", 200) and "<title>Cardume" in text
    assert "default-src 'self'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("route", [("GET", "/"), ("POST", "/api/setup"), ("OPTIONS", "/api/run")])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Host", "other.test:{port}"),
        ("Host", "127.0.0.1.other.test:{port}"),
        ("Host", "127.0.0.1"),
        ("Origin", "http://other.test"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ],
)
def test_other_hosts_and_origins_are_refused(server, route, name, value):
    headers = JSON | {name: value.format(port=server.server_address[1])}
    status, text, _ = send(server.url, *route, "{}", headers)
    assert status == 403 and name in text


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/server.py", "/static/"])
def test_only_its_own_files_are_served(server, path):
    assert send(server.url, "GET", path)[0] == 404


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{", "not valid JSON"),
        pytest.param("[" * 20_000, "not valid JSON", id="deep"),
        (b"\xff{}", "not valid JSON"),
        ("[]", "JSON object"),
        ('{"file": "other.csv"}', "no setting 'file'"),
        ('{"data": "paper"}', "give one of blobs"),
        ('{"data": "file"}', "No table is open"),
        ('{"k": 21}', "from 1 to 20"),
        ('{"k": true}', "whole number"),
        ('{"points": 10001}', "to 10,000"),
        ('{"x": 2, "y": 0}', "no column 2"),
        ('{"centers": [[0, 0]]}', "must list 3 points"),
        ('{"added": [[NaN, 0]]}', "coordinates"),
        ('{"added": [[0]]}', "coordinates"),
        pytest.param(json.dumps({"added": [[0, 0]] * 501}), "at most 500", id="many"),
        ('{"pin": 0, "center": 3, "to": [[0, 0]]}', "from 0 to 2"),
    ],
)
def test_bad_requests_are_told_why(server, body, words):
    status, text, _ = send(server.url, "POST", "/api/run", body)
    assert status == 400 and words in json.loads(text)["error"]


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("POST", "/api/run", JSON | {"Content-Length": str(MOST_BYTES + 1)}, 413),
        ("POST", "/api/run", JSON | {"Content-Length": "-1"}, 411),
        ("POST", "/api/run", {"Content-Type": "text/plain"}, 415),
        ("POST", "/api/warm_up", JSON, 404),
        ("PUT", "/", JSON, 405),
    ],
)
def test_other_faults_get_their_own_status(server, method, path, headers, status):
    assert send(server.url, method, path, headers=headers)[0] == status


def test_a_client_still_sending_too_much_hears_the_answer(server):
    status, text, _ = send(server.url, "POST", "/api/run", " " * 20 * MOST_BYTES)
    assert status == 413 and "at most 1,048,576 bytes" in text


def test_the_command_explains_what_stops_it(server, capsys, tmp_path):
    port = server.server_address[1]
    for arguments, words in [
        (["--port", str(port)], f"Port {port} is in use"),
        (["--port", "70000"], "1 to 65535"),
        (["--scale", "range"], "for a table"),
        ([str(tmp_path / "absent.csv")], "absent.csv"),
    ]:
        assert main(["explore", "--no-browser", *arguments]) == 1
        assert words in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_the_command_serves_a_file_until_ctrl_c(tmp_path):
    (tmp_path / "in.csv").write_text("name;x;y;z\na;1;2;0\nb;9;8;1\nc;1,5;2;4\n")
    line = f"-m cardume explore {tmp_path / 'in.csv'} --columns x,y --port 0 --no-browser"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            url = process.stdout.readline().split()[-1]
            file = json.loads(send(url, "POST", "/api/setup", "{}")[1])["file"]
            assert (file["columns"], file["rows"]) == (["x", "y"], ["a", "b", "c"])
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)
        finally:
            process.kill()
