from condortui.model.lengths import DAY, HOUR
from condortui.model.logs.kinds import Severity
from condortui.model.past import Past, Sample, Spell
from condortui.views.trends.plots import plot_rows, sparkline
from condortui.views.trends.trend import trend_of


def sample(time, in_use=8, **more):
    return Sample(time, {"cpus": 16, "cpus_in_use": in_use, "cpus_unusable": 0, "idle": 5} | more)


def rows(trend, **heights):
    return ["".join(text for text, _ in row) for row in plot_rows(trend, **heights)]


def test_time_in_which_nothing_watched_is_blank_and_checks_from_cron_leave_no_gap():
    times = [*range(0, 1200, 300), *range(2400, HOUR, 300)]
    trend = trend_of(Past([sample(time) for time in times], [Spell(600, 700, Severity.ERROR)]), 0, HOUR, 12)
    _, idle, problems, _ = rows(trend, height=1)
    assert "┤████    ████ 5" in idle and problems.endswith("└──✖─    ────")


def test_zero_differs_from_unknown_and_from_a_little():
    assert sparkline([0, None, 1, 1000]) == "_ ▁█"


def test_the_layers_of_the_cores_differ_without_colour():
    one = sample(0, in_use=8, cpus_used=4, cpus_unused=4, cpus_unusable=4)
    stack = rows(trend_of(Past([one]), 0, 60, 1), height=1, stack_height=4)[:4]
    assert [row[16] for row in stack] == list("·╳▒█")


def test_today_is_compared_with_yesterday():
    samples = [sample(time, in_use=4 if time < DAY else 12) for time in range(0, 2 * DAY, 60)]
    summary = trend_of(Past(samples), DAY, 2 * DAY, 50).summary
    assert "75% of the cores claimed (25% the day before)" in summary
