"""The manual's links lead somewhere, and its commands run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.cli.test_snapshot import INCIDENT
from tests.helpers import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
HEADLESS = re.compile(r"(?:^|`|\| )condortui ((?:snapshot|history|silence) [^`#\n]+)", re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_every_headless_command_of_the_task_pages_runs(tmp_path, monkeypatch):
    """A recording stands in for the pool. `test_recipes.py` runs `watch`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONDORTUI_CONFIG", "config.toml")
    Path("config.toml").write_text(f'[pools.lab]\nhosts = ["{INCIDENT}"]\n')
    shutil.copy(INCIDENT, "mail.eml")
    commands = [one for page in (ROOT / "docs").glob("*.md") for one in HEADLESS.findall(page.read_text())]
    assert len(commands) > 10
    for command in commands:
        words = shlex.split(command.replace("--discover cm", "").replace("15.0", "2.0"))
        result = run(*words, input="Hold reason: Disk over limit\n")
        has_no_journal = words[0] == "history" and "journal" in result.stderr  # Only a live pool has one.
        assert result.exit_code == (2 if "--check" in words else 0) or has_no_journal, (command, result.stderr)
        assert "Usage:" not in result.stderr
