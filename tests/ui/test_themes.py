from condortui.ui.themes import Themes
from tests.ui.screen import console


async def test_themes(incident, tmp_path):
    (tmp_path / "mine.toml").write_text('[roles]\nerror = "magenta"')
    (tmp_path / "bad.toml").write_text('[roles]\nerror = "no such colour"')
    themes = Themes(tmp_path, tmp_path / "memory")
    assert (
        list(themes.themes) == ["dark", "light", "colour-blind", "high-contrast", "mine"]
        and "bad.toml" in themes.warnings[0]
    )
    assert themes.roles(themes.themes["mine"])["error"].color.name == "magenta"
    async with console(incident, themes=themes) as ui:
        await ui.press("T")
        assert Themes(tmp_path, tmp_path / "memory").first() == "light"
        for name in ui.app.available_themes:
            ui.app.theme = name
            await ui.pilot.pause()
            assert ui.shows("DENY_DAEMON")
            assert ui.app.roles == themes.roles(ui.app.current_theme)
    assert Themes(tmp_path, tmp_path / "memory", configured="nord").first() == "nord"
