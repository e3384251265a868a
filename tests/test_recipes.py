"""Runs the recipes as they stand in docs/monitoring.md. Only their paths and the webhook's address are replaced."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from condortui.alerts.on_problem import OnProblem
from condortui.config import load
from tests.alerts.stage import live_engine, opened, resolved
from tests.cli.test_watch import watching
from tests.helpers import run, until

PAGE = (Path(__file__).parent.parent / "docs/monitoring.md").read_text()
EXAMPLES = Path(__file__).parent.parent / "docs/examples"

needs_jq_and_curl = pytest.mark.skipif(not (shutil.which("jq") and shutil.which("curl")), reason="needs jq and curl")


def block(language):
    """The last block of code in that language."""
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[-1]


def arguments(language, folder):
    (command,) = re.findall("/usr/local/bin/condortui (.*)", block(language))
    return shlex.split(re.sub("/etc/condortui|/var/lib/prometheus/node-exporter", str(folder), command))


def configure(folder, *sources, top=""):
    (folder / "config.toml").write_text(f"{top}\n[pools.lab]\nhosts = {json.dumps(list(map(str, sources)))}")


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(tmp_path, monkeypatch):
    """A chat server on loopback. Its `setting` is the page's line for the config file."""
    monkeypatch.setenv("no_proxy", "*")
    (script := tmp_path / "condortui-chat").write_text(block("bash"))
    script.chmod(0o755)
    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        server.posts, server.status = [], 200
        setting = block("toml").replace("/usr/local/bin", str(tmp_path))
        server.setting = re.sub('https://[^"]*', f"http://127.0.0.1:{server.server_port}/hooks/SECRET", setting)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("pools", "status", "state"),
    [(["healthy"], 0, "OK"), (["job-held"], 0, "OK"), (["incident"], 2, "CRITICAL"), (["healthy", None], 3, "UNKNOWN")],
)
def test_nagios(recorded, tmp_path, pools, status, state):
    configure(tmp_path, *(recorded(pool) if pool else tmp_path / "missing" for pool in pools))
    result = run(*arguments("cfg", tmp_path))
    assert result.exit_code == status and result.stdout.startswith(f"CONDOR {state} - ")
    assert f"| {status} | {state} |" in PAGE


def test_the_textfile_has_every_metric_that_the_examples_use(recorded, tmp_path):
    configure(tmp_path, recorded("incident"))
    assert run(*arguments("crontab", tmp_path)).exit_code == 0
    metrics = (tmp_path / "condortui.prom").read_text()
    used = {name for example in EXAMPLES.iterdir() for name in re.findall(r"condortui_\w+", example.read_text())}
    assert used and used <= set(re.findall(r"# TYPE (\w+)", metrics))
    assert re.search(r'^condortui_pool_problems\{severity="error"\} [1-9]', metrics, re.MULTILINE)


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_accepts_the_rules_and_the_dashboards_queries(tmp_path):
    panels = json.loads((EXAMPLES / "dashboard.json").read_text())["panels"]
    rules = [{"record": "panel", "expr": target["expr"]} for panel in panels for target in panel["targets"]]
    (queries := tmp_path / "queries.yml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    subprocess.run(["promtool", "check", "rules", "--lint=none", EXAMPLES / "alerts.yml", queries], check=True)
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("fixtures") / "alerts_test.yml"], check=True)


@needs_jq_and_curl
def test_the_unit_with_the_webhook(recorded, tmp_path, chat):
    logs = shutil.copytree(recorded("claim-denied"), tmp_path / "logs")
    configure(tmp_path, logs, top=chat.setting)
    command, *options = arguments("ini", tmp_path)
    assert command == "watch"
    with watching(*options) as process:
        assert "opened   error" in process.stdout.readline()
        with open(logs / "ep2/MasterLog", "a") as log:
            log.write("12/25/26 12:49:28 The folder is live\n")
        until(lambda: chat.posts)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stderr.read()) == (0, "")
    (post,) = chat.posts
    assert post.startswith("opened error: ep2 refuses claims from ap1: DENY_DAEMON lists 192.0.2.11\nFix: ")


@needs_jq_and_curl
def test_the_webhook_tells_all_of_a_storm_and_mentions_nobody(tmp_path, chat):
    configure(tmp_path, "cm", top=chat.setting)
    hook = OnProblem(live_engine(load(tmp_path / "config.toml").settings))
    hook.update([resolved(str(number), summary=f"<!here> @all {number}") for number in range(30)], 0)
    until(lambda: len(chat.posts) == 10, lambda: hook.update([], 0))
    assert hook.close() == []
    assert "\n".join(chat.posts).split("\n") == [f"resolved error: &lt;!here&gt; @ all {n}" for n in range(30)]


@needs_jq_and_curl
def test_a_refusal_by_the_chat_server_is_reported_without_the_address(tmp_path, chat):
    chat.status = 403
    configure(tmp_path, "cm", top=chat.setting)
    hook = OnProblem(live_engine(load(tmp_path / "config.toml").settings))
    hook.update([opened("A")], 0)
    (failure,) = until(lambda: hook.update([], 0))
    assert "exited with status 22" in failure and "403" in failure and "SECRET" not in failure
