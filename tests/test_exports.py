import io
import json
import re
import shutil
import tarfile
import time
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from condortui.export import FORMATS
from tests.helpers import POOLS, SECRET, run, snapshot

ROOT = Path(__file__).parent.parent
SCHEMA = json.loads((ROOT / "docs/snapshot.schema.json").read_text())
HOSTILE = '</pre><script>alert(1)</script> [/x] ![i](http://evil.test/i) ``` "q" \\ \x1b[2J {0} &amp;'
TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2lnbmF0dXJl"
HOST = 'ep<b>"\\\n\x1b[1m'


@pytest.fixture
def hostile(recorded, tmp_path):
    logs = shutil.copytree(recorded("incident"), tmp_path / "logs")
    (logs / HOST).mkdir()
    line = (
        f'12/25/26 12:48:00 ERROR "{HOSTILE} https://ann:hunter2@data.test/f {TOKEN} '.encode()
        + b'\xff" at line 1 in file x\n'
    )
    (logs / HOST / "StartLog").write_bytes(b"12/25/26 12:47:00 slot1: Changing state: Owner -> Unclaimed\n" + line)
    return logs


def exported(logs, form, *options):
    result = run("snapshot", logs, "--format", form, *options)
    assert result.exit_code == 0, result.stderr
    if form != "bundle":
        return result.stdout
    with tarfile.open(fileobj=io.BytesIO(result.stdout_bytes)) as tar:
        return "".join(f"{member.name}\n{tar.extractfile(member).read().decode()}" for member in tar)


def tags(html):
    seen, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.append((tag, dict(attributes)))
    parser.feed(html)
    return seen


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_holds_a_secret_or_an_escape(hostile, form):
    text = exported(hostile, form)
    assert ("ep2" in text, [bad for bad in (SECRET, "hunter2", TOKEN[:20], "\x1b") if bad in text]) == (True, [])


def test_text_leads_with_the_problem_and_its_fix(hostile):
    lines = exported(hostile, "text").splitlines()
    assert lines[4] == "✖ ep2 refuses claims from ap1: DENY_DAEMON lists 192.0.2.11"
    assert "`condor_config_val -subsystem STARTD -v DENY_DAEMON`" in "\n".join(lines[:15])


def test_html_keeps_log_text_as_text_and_fetches_nothing(hostile):
    html = exported(hostile, "html")
    assert "&lt;script&gt;" in html and "slot1_6@ep1" in html
    for tag, attributes in tags(html):
        assert tag not in ("script", "img", "link") and attributes.get("href", "#").startswith("#")


def test_markdown_keeps_log_text_as_text(hostile):
    html = MarkdownIt("gfm-like", {"linkify": False}).render(exported(hostile, "markdown"))
    assert "&lt;script&gt;" in html
    assert {tag for tag, _ in tags(html)} == {"h1", "h2", "h3", "p", "strong", "code", "pre", "ul", "li"}


def test_svg_is_the_first_screen(hostile):
    svg = exported(hostile, "svg")
    root = ElementTree.fromstring(svg)
    words = "".join(root.itertext()).replace("\xa0", " ")
    assert "DENY_DAEMON lists" in words and "<script>" in words and "Slots" in words
    assert not any(element.tag.endswith("script") for element in root.iter()) and "url(http" not in svg.replace('"', "")


def test_prometheus(hostile):
    text = exported(hostile, "prometheus")
    sample = r'condortui_\w+(\{(\w+="([^"\\\n]|\\["\\n])*",?)+\})? \d+'
    assert all(re.fullmatch(sample, line) for line in text.splitlines() if not line.startswith("# "))
    assert 'condortui_slots{state="Matched"} 2' in text and 'kind="permission-denied"' in text and "#1.0" not in text


@pytest.mark.parametrize("pool", POOLS)
def test_json_fits_its_schema(recorded, pool):
    jsonschema.validate(snapshot(recorded(pool)), SCHEMA)


def test_json_fits_its_schema_with_hostile_text_a_failed_source_and_one_job(hostile):
    jsonschema.validate(snapshot(hostile, hostile / "missing"), SCHEMA)
    jsonschema.validate(snapshot(hostile, "--job", "1.0"), SCHEMA)


@pytest.mark.parametrize("pool", ["incident", "disk-full", "no-match", "verbose"])
def test_a_bundle_opens_the_same_in_another_zone(recorded, tmp_path, monkeypatch, pool):
    run("snapshot", recorded(pool), "-o", tmp_path / "pool.tar.gz")
    before = snapshot(recorded(pool))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    after = snapshot(tmp_path / "pool.tar.gz")
    assert [after[part] for part in ("findings", "jobs", "slots")] == [
        before[part] for part in ("findings", "jobs", "slots")
    ]


def test_a_bundle_remembers_who_was_not_seen(hostile, tmp_path):
    run("snapshot", hostile, tmp_path / "missing", "-o", tmp_path / "pool.tgz")
    assert [(h["name"], h["status"]) for h in snapshot(tmp_path / "pool.tgz")["hosts"]] == [
        (h["name"], h["status"]) for h in snapshot(hostile, tmp_path / "missing")["hosts"]
    ]


def test_a_version_1_bundle_opens():
    told = snapshot(ROOT / "tests/fixtures/bundle-v1.tar.gz")
    assert told["findings"][0]["summary"] == "ep2 refuses claims from ap1: DENY_DAEMON lists 192.0.2.11"
    assert (len(told["slots"]), len(told["jobs"]), told["hosts"][-1]["utc_offset_seconds"]) == (8, 3, -21600)


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [(b'{"format_version": 2}', "upgrade"), (b"[]", "damaged"), (b'{"format_version": 1}', "damaged")],
)
def test_a_bundle_that_we_cannot_read_says_so(tmp_path, manifest, cause):
    with tarfile.open(tmp_path / "b.tgz", "w:gz") as tar:
        info = tarfile.TarInfo("condortui-bundle.json")
        info.size = len(manifest)
        tar.addfile(info, io.BytesIO(manifest))
    result = run("snapshot", tmp_path / "b.tgz")
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize("form", FORMATS)
def test_anonymize_leaves_no_name_or_address(recorded, form):
    text = exported(recorded("incident"), form, "--anonymize")
    assert re.findall(r"alice|bob|pool\.test|192\.0\.2\.|\b(?:ap[12]|ep[123]|cm)\b", text) == []


@pytest.mark.parametrize("pool", POOLS)
def test_an_anonymized_bundle_diagnoses_the_same(recorded, tmp_path, pool):
    def shape(told):
        findings = sorted(
            (f["kind"], f["severity"], f["count"], f["active"], len(f["jobs"]), len(f["hosts"]), f["caused_by"] is None)
            for f in told["findings"]
        )
        return (
            findings,
            sorted(slot["state"] for slot in told["slots"]),
            sorted((job["status"], len(job["runs"])) for job in told["jobs"]),
        )

    run("snapshot", recorded(pool), "--anonymize", "-o", tmp_path / "public.tar.gz")
    assert shape(snapshot(tmp_path / "public.tar.gz")) == shape(snapshot(recorded(pool)))


def test_anonymize_finds_names_in_odd_places(tmp_path):
    (tmp_path / "SchedLog").write_text(
        '12/25/26 10:00:00 ERROR "/home/carol/thesis/run.sh for carol@lab.example.org at <[2001:db8::7]:9618?addrs=[2001-db8--7]-9618'
        '&CCBID=198.51.100.4:9618%3faddrs%3d198.51.100.4-9618%26alias%3dbroker.example.org> /DC=org/CN=Carol Jones" at line 1 in file x\n'
    )
    text = exported(tmp_path, "bundle", "--anonymize")
    assert re.findall(r"(?i)carol|thesis|example\.org|broker|db8.{1,2}7|198\.51", text) == [] and "run.sh" in text


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.md", "# "), ("a.html", "<!doctype"), ("a.prom", "# HELP"), ("a.json", "{"), ("a", "condortui")],
)
def test_the_extension_picks_the_format(recorded, tmp_path, name, start):
    run("snapshot", recorded("healthy"), "-o", tmp_path / name)
    assert (tmp_path / name).read_text().startswith(start)


def test_output_replaces_the_file_atomically(recorded, tmp_path):
    (target := tmp_path / "out.txt").write_text("old")
    target.chmod(0o640)
    with target.open() as reader:
        assert run("snapshot", tmp_path / "missing", "-o", target).exit_code == 2 and target.read_text() == "old"
        run("snapshot", recorded("healthy"), "-o", target)
        assert reader.read() == "old"
    assert (
        target.read_text().startswith("condortui")
        and target.stat().st_mode & 0o777 == 0o640
        and len(list(tmp_path.iterdir())) == 1
    )
