"""A damaged archive or bundle gives a result or one clear line, and never other content without a word."""

import gzip
import json
from random import Random

import pytest

from tests.damage.rubbish import NOT_NUMBERS, NUMBERS, TEXTS, damage_json, damaged_bytes, seeds
from tests.damage.showing import result_or_one_line, show_everything
from tests.export.reading import ROOT
from tests.helpers import NOW, read, run, snapshot
from tests.sources.saved.packing import COMPRESSORS, FORMS, flipped, packed, unpacked

BUNDLES = [ROOT / f"tests/fixtures/bundle-{version}.tar.gz" for version in ("v1", "v2")]
MANIFEST = "condortui-bundle.json"
LOG = "".join(f"12/25/26 10:00:{n:02} slot{n}: Changing state: Owner -> Unclaimed\n" for n in range(1, 30)).encode()
LOGS = {"ep1/StartLog": LOG, "ep2/StartLog.old.gz": gzip.compress(LOG, mtime=0), "ep3/saved.txt": LOG}
SEALED = {
    **{form: packed(LOGS, form) for form in FORMS if form != "tar"},
    **{form: compress(LOG) for form, compress in COMPRESSORS.items()},
    **{path.name: path.read_bytes() for path in BUNDLES},
}


def opened(path, data):
    path.write_bytes(data)
    result = result_or_one_line(path, "--format", "json")
    return result and ({part: json.loads(result.stdout)[part] for part in ("findings", "slots", "jobs")}, result.stderr)


def try_everything(path, data):
    path.write_bytes(data)
    if result_or_one_line(path):
        show_everything(read(path))
        assert result_or_one_line(path, "--anonymize")


@pytest.mark.parametrize("form", SEALED)
def test_damaged_bytes_never_change_the_content_without_a_word(tmp_path, form):
    data, path = SEALED[form], tmp_path / "input"
    content, usual_remarks = opened(path, data)
    for seed in seeds(6):
        random = Random(seed)
        damaged = flipped(data, random.randrange(len(data) * 8)) if seed % 2 else damaged_bytes(data, random)
        if result := opened(path, damaged):
            assert result[0] == content or result[1] != usual_remarks, f"seed {seed}"


@pytest.mark.parametrize("seed", seeds(4))
def test_a_damaged_plain_tar_file(tmp_path, seed):
    random = Random(seed)
    data = packed(LOGS, "tar", mtime=random.choice([NOW, 0.5])).rstrip(b"\0")
    try_everything(tmp_path / "input", damaged_bytes(data, random) + bytes(2048))


@pytest.mark.parametrize("seed", seeds(6))
def test_odd_members(tmp_path, seed):
    random = Random(seed)
    form = random.choice(["tar", "tar.gz", "zip"])
    files = dict(random.choice([LOGS, unpacked(BUNDLES[1])]))
    texts = [text for text in TEXTS if text != "\ud800"] + (["\udcff"] if form != "zip" else [])
    for _ in range(random.randint(1, 3)):
        name, odd = random.choice(sorted(files)), random.choice(texts)
        data = files.pop(name)
        name = random.choice([name, name, odd, f"{odd}/StartLog", f"ep1/{odd}", f"{name}.{odd}", f"{odd}/{odd}.log"])
        files[name] = random.choice([data, b"", damaged_bytes(data, random), gzip.compress(data), packed(LOGS, "zip")])
    try_everything(tmp_path / "input", packed(files, form, mtime=random.choice([NOW, *NUMBERS[:-1]])))


@pytest.mark.parametrize("seed", seeds(8))
def test_a_damaged_manifest(tmp_path, seed):
    random = Random(seed)
    files = unpacked(random.choice(BUNDLES))
    manifest = json.loads(files[MANIFEST])
    for _ in range(random.randint(1, 2)):
        damage_json(manifest, random)
    try_everything(tmp_path / "input", packed(files | {MANIFEST: json.dumps(manifest).encode()}, "tar"))


@pytest.mark.parametrize("seed", seeds(6))
def test_damaged_stored_replies(tmp_path, seed):
    random = Random(seed)
    files = unpacked(random.choice([BUNDLES[1], ROOT / "tests/fixtures/idle-25.tar.gz"]))
    name = random.choice([name for name in files if name.startswith("answers/")])
    replies = [json.loads(line) for line in files[name].splitlines()]
    for _ in range(random.randint(1, 3)):
        reply = random.choice(replies)
        # A reply has many columns, and they must not get all the damage.
        columns = {} if random.random() < 0.3 else {"columns": reply.pop("columns", [])}
        damage_json(reply, random)
        reply.update(columns)
    try_everything(tmp_path / "input", packed(files | {name: "\n".join(map(json.dumps, replies)).encode()}, "tar"))


def with_first_host(path, **changes):
    files = unpacked(BUNDLES[0])
    manifest = json.loads(files[MANIFEST])
    manifest["hosts"][0].update(changes)
    path.write_bytes(packed(files | {MANIFEST: json.dumps(manifest).encode()}))
    return path


@pytest.mark.parametrize("skew", [1e300, -1e300, 10**400, *NOT_NUMBERS], ids=lambda skew: str(skew)[:8])
def test_a_skew_that_no_clock_has_is_damage(tmp_path, skew):
    result = run("snapshot", with_first_host(tmp_path / "b.tgz", skew=skew))
    assert result.exit_code == 2 and "damaged bundle" in result.stderr


@pytest.mark.parametrize("skew", [-NOW, NOW])
def test_a_clock_that_fell_back_to_1970_is_not(tmp_path, skew):
    assert show_everything(read(with_first_host(tmp_path / "b.tgz", skew=skew)))["hosts"]


def test_a_manifest_cannot_have_one_file_read_again_and_again(tmp_path):
    log = json.loads(unpacked(BUNDLES[0])[MANIFEST])["hosts"][0]["logs"][0]
    result = run("snapshot", with_first_host(tmp_path / "b.tgz", logs=[log, log]))
    assert result.exit_code == 2 and "damaged bundle" in result.stderr


@pytest.mark.parametrize("data", [LOG + b"x" * 3_000_000, gzip.compress(LOG)[:-9]], ids=["long line", "cut short"])
def test_a_log_in_a_bundle_that_cannot_be_read_to_its_end_is_reported(tmp_path, data):
    files = unpacked(BUNDLES[0])
    name = next(name for name in files if name.endswith("StartLog"))
    (tmp_path / "b.tar").write_bytes(packed(files | {name: data}, "tar"))
    assert [list(host["unreadable"]) for host in snapshot(tmp_path / "b.tar")["hosts"] if host["unreadable"]] == [
        ["StartLog"]
    ]
