from pathlib import Path

import pytest

import condortui
from condortui import config
from condortui.model.intake import InputError
from condortui.model.settings import Settings
from tests.helpers import run, snapshot

ROOT = Path(condortui.__file__).parent.parent


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ssh]\ntimout = 3", "ssh.timout: unknown key; did you mean timeout?"),
        ("[caps]\nevents = 'many'", "caps.events: must be a whole number"),
        ("[caps]\nevents = 0", "caps.events: must be above 0"),
        ("[caps]\nevents = 1000000000000", "caps.events: must be below 1,000,000,000,000"),
        ("[caps]\nbackfill_mib = -1", "caps.backfill_mib: must be 0 or more"),
        ("[ssh]\ntimeout = nan", "ssh.timeout: must be above 0"),
        ("[ssh]\ntransport = 'telnet'", "ssh.transport: must be paramiko or ssh"),
        ("[pools.lab]\nhosts = 'cm'", "pools.lab.hosts: must be a list"),
        ("[pools.lab]\nhosts = ['cm']\nhost.cm.timezone = 'Nowhere'", "pools.lab.host.cm.timezone: unknown time zone"),
        ("default_pool = 'x'", "default_pool: there is no [pools.x]"),
        ("time_format = '%H:%M'", "time_format: it needs a month"),
        ("on_problem = 'page me'", "on_problem: must be a list of strings"),
        ("on_problem = ['']", "on_problem: the first item must be a program"),
        ('on_problem = ["page", "\\u0000"]', "on_problem: a command cannot hold"),
        ("on_problem_timeout = 0", "on_problem_timeout: must be above 0"),
        ("theme = ", "config.toml: Invalid value"),
    ],
)
def test_a_mistake_in_the_config_is_reported_with_its_key(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    result = run("snapshot", "--demo", "--config", tmp_path / "config.toml")
    assert result.exit_code == 2 and cause in result.stderr


def test_the_default_pool_from_a_config_saved_on_windows(recorded, tmp_path, monkeypatch):
    text = f"[pools.lab]\r\nhosts = ['{recorded('healthy')}']\r\n[pools.lab.host.'ep*']\r\ntimezone = '+01:00'\r\n"
    (tmp_path / "config.toml").write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("CONDORTUI_CONFIG", str(tmp_path / "config.toml"))
    told = snapshot()
    assert (told["pool"], told["hosts"][-1]["utc_offset_seconds"]) == ("lab", 3600)


def test_the_config_in_the_docs_is_valid_and_shows_the_real_defaults(tmp_path):
    (tmp_path / "config.toml").write_text(
        (ROOT / "docs/reference/config.md").read_text().split("```toml")[1].split("```")[0]
    )
    settings, defaults = config.load(tmp_path / "config.toml").settings, Settings()
    assert (settings.ssh, settings.caps, settings.thresholds) == (defaults.ssh, defaults.caps, defaults.thresholds)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('theme =\xa0"dark"\n', "no-break space"),
        ("# Mine\ntheme = “dark”\n", "left double quotation mark"),
        ('```toml\ntheme = "dark"\n```\n', "Markdown"),
    ],
)
def test_a_character_that_came_with_pasting_is_named(tmp_path, text, cause):
    (tmp_path / "config.toml").write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        config.load(tmp_path / "config.toml")
