"""What we ship is complete and current."""

import shutil
import subprocess
import sys
from pathlib import Path

import condortui
from scripts import reference

ROOT = Path(condortui.__file__).parent.parent


def test_a_wheel_holds_everything_that_the_demo_needs(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "tests", "*.egg-info", "build", "__pycache__")
    )
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        source,
    ]
    subprocess.run(pip, check=True, capture_output=True)
    shipped = {
        path.relative_to(tmp_path / "site")
        for path in (tmp_path / "site/condortui").rglob("*")
        if "__pycache__" not in path.parts
    }
    assert {path.relative_to(source) for path in (source / "condortui").rglob("*")} | {
        Path("condortui/themes/dark.toml")
    } <= shipped


def test_the_generated_reference_pages_are_current():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "run `make docs`"
