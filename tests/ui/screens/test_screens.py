import pytest

from condortui.model.intake import FetchOlder, Older
from tests.helpers import engine_of
from tests.outcomes import executing
from tests.samples import held
from tests.ui.screen import console
from tests.views.logs import changes, with_exit


async def test_problem_job_run_raw_log_and_back_to_the_same_rows(incident):
    async with console(incident) as ui:
        await ui.press("j", "enter", "enter", "j", "j")
        run = ui.cursor_line()
        assert ui.shows("Pool › shadow-exception › job ap2#2.0", "Idle after 6 runs", "Runs", "Timeline")
        await ui.press("enter", "enter")
        assert ui.shows("job ap2#2.0 › run 3 › ep3 StartLog") and "claim lease expired" in ui.cursor_line()
        await ui.press("escape", "escape")
        assert ui.cursor_line() == run
        await ui.press("escape", "escape")
        assert "Shadow exception" in ui.cursor_line()


async def test_jobs_sort_and_go_to(incident):
    async with console(incident) as ui:
        await ui.press("A")
        assert "ap1#4.0" in ui.cursor_line() and "held" in ui.cursor_line()
        await ui.press("o", "O")
        assert "ap2#2.0" in ui.cursor_line() and ui.shows("by job, reversed")
        for name, shown in (
            ("4.0", "job ap1#4.0"),
            ("1.0", "2 jobs"),
            ("slot2@ep2", "› slot2@ep2"),
            ("ep3", "-06:00"),
            ("nope", "no job, slot, host"),
        ):
            await ui.press(":", *name, "enter")
            assert ui.shows(shown)


async def test_the_map_puts_trouble_first_and_folds_the_rest():
    logs = {f"ep{n}/StartLog": changes(0, 40) for n in range(60)}
    logs["ep59/StartLog"] += "10:01:00 slot2: Changing state: Unclaimed -> Matched"
    async with console(engine_of(logs)) as ui:
        await ui.press("m")
        assert "ep59 ○!○" in ui.cursor_line() and ui.text().count("○") > 2390
        await ui.press("l", "enter")
        assert ui.shows("Map › slot2@ep59")


@pytest.mark.parametrize(("code", "is_marked"), [(3, False), (21, True)], ids=["the job's policy", "the host's policy"])
async def test_a_users_mistake_marks_no_host_on_the_map(code, is_marked):
    job_log = executing("001.000.000", "ep1", "09:59") + held("Not today", code)
    async with console(engine_of({"ep1/StartLog": changes(0, 4), "ap1/job.log": job_log})) as ui:
        await ui.press("m")
        assert ui.shows("✖ ep1") is is_marked


@pytest.mark.parametrize(("status", "mark", "word", "other"), [(0, "✔", "completed", "⊘"), (1, "⊘", "failed", "✔")])
async def test_a_failed_exit_has_its_own_mark(status, mark, word, other):
    async with console(with_exit(status)) as ui:
        await ui.press("A")
        assert f"{mark} {word}" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows(f"{mark} ap1#1.0", f"{mark} 8s, exited with status {status}")
        assert not ui.shows(other)


async def test_the_top_of_a_raw_log_asks_once_for_older_lines(monkeypatch):
    engine, requests = engine_of({"ep1/StartLog": changes(0, 100)}, raw_cap=1e9), []
    monkeypatch.setattr(engine.intake, "request", requests.append)
    async with console(engine) as ui:
        await ui.press("v", "shift+tab", "shift+tab", "r")
        assert "slot100" in ui.cursor_line() and requests == []
        await ui.press("g", "j")
        assert requests == [FetchOlder("ep1", "StartLog")]
        engine.accept(Older("ep1", "StartLog", "an older line\n"))
        await ui.press()
        await ui.press("g")
        assert "an older line" in ui.cursor_line()
