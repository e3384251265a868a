"""The config on a host's page: where it differs from its peers, and all that its files set."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.answer import Question
from condortui.model.condor.host_config import Setting
from condortui.model.words import length_of_time, listed, natural
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.peers import Difference, differences, have_same_role, peers_of
from condortui.state.config.in_force import not_yet_reconfigured, not_yet_restarted
from condortui.state.cores.census import census_of
from condortui.state.daemons.lives import Lives
from condortui.ui.screens.base.page import Item, heading
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, TextSpan, styled

_ROWS_EACH = 12
_LINE_COLUMN = 5


class _Filterable(NamedTuple):
    text: str

    def facet(self, name: str) -> None:
        return None


def fault_items(host: Host) -> Iterator[Item]:
    answer = host.answers.to(Question.CONFIG)
    if answer and answer.value and (fault := answer.value.fault):
        words = fault.place
        if fault.message:
            words += f": {fault.message}"
        yield from heading("The config does not parse")
        yield Item(Line(styled(words, "error"), height=_ROWS_EACH), key="fault")


def outdated_items(host: Host, state: ConsoleState) -> Iterator[Item]:
    restarts = not_yet_restarted(host, Lives(host, state.pool.now), census_of(state.pool))
    outdated = [*((one, "reconfig") for one in not_yet_reconfigured(host)), *((one, "restart") for one in restarts)]
    if outdated:
        yield from heading("Config that is on disk, and not in force")
    for one, needs in outdated:
        on_disk = f"{one.on_disk.knob} = {one.on_disk.raw}" if one.on_disk else f"{one.running.knob} is not set"
        yield _remark(on_disk, "warning")
        running = one.running.raw if one.running.file else "the default"
        yield _remark(f"  Until a {needs}, the {listed(one.daemons, 5)}: {running}")


def difference_items(host: Host, state: ConsoleState) -> Iterator[Item]:
    peers = peers_of(host, state.pool.hosts.values())
    if not peers:
        return
    names = listed(sorted((state.labels.host(peer.name) for peer in peers), key=natural))
    compared = "Config" if have_same_role(host, peers) else "Pool-wide config"
    yield from heading(f"{compared} that differs from {names}")
    found = differences(host, peers)
    if not found:
        yield _remark("None, of the knobs that should be alike and on which most of them agree.")
    for difference in found:
        yield from _difference(difference)


def setting_items(host: Host, now: float) -> Iterator[Item]:
    config = host.answers.config
    if config is None:
        return
    title = "Config that is not the default, by file and line"
    latest = host.answers.to(Question.CONFIG)
    if latest and latest.value and latest.value.fault:
        title += ", as it last parsed"
    elif latest:
        title += f", read {length_of_time(now - latest.at)} ago"
    yield from heading(title)
    for file in config.unreadable:
        yield _remark(f"{file} cannot be read by this login, so what it sets is missing here.", "warning")
    by_file: defaultdict[str, list[Setting]] = defaultdict(list)
    for setting in config.set_in_files():
        by_file[setting.file or ""].append(setting)
    for file in sorted(by_file):
        yield _remark(file, "accent")
        yield from map(_setting, sorted(by_file[file], key=lambda setting: (setting.line or 0, setting.knob)))


def _difference(difference: Difference) -> Iterator[Item]:
    knob, own, usual = difference
    here = f"{own.knob} = {own.raw}" if own else f"{knob} is not set"
    there = f"They have {usual.knob} = {usual.raw}" if usual else "They do not set it"
    details = [f"in {_place(own)}", there] if own else [there]
    copied = "\n".join([here, *details])
    row = _Filterable(copied)
    yield Item(Line(styled(here, "warning"), height=_ROWS_EACH), key=("differs", knob), row=row, copied=copied)
    for detail in details:
        yield Item(Line(styled(detail, "muted"), lead=styled("  "), height=_ROWS_EACH), row=row)


def _setting(setting: Setting) -> Item:
    body = [TextSpan(setting.knob, "strong"), TextSpan(f" = {setting.value}")]
    if setting.raw != setting.value:
        body.append(TextSpan(f"  from {setting.raw}", "muted"))
    line = Line(tuple(body), lead=styled(f"{setting.line or '':>{_LINE_COLUMN}} ", "muted"), height=_ROWS_EACH)
    copied = f"{setting.knob} = {setting.value} in {_place(setting)}"
    return Item(line, key=("knob", setting.knob), row=_Filterable(copied), copied=copied)


def _place(setting: Setting) -> str:
    return f"{setting.file}, line {setting.line}" if setting.line else str(setting.file)


def _remark(text: str, role: str = "muted") -> Item:
    return Item(Line(styled(text, role), height=_ROWS_EACH))
