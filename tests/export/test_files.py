import pytest

from tests.helpers import run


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
