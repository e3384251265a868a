import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import CannotUpdate, DaemonDown, HostDown, Isolated, ShutOut, Unreachable
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time, opening, sentence
from condortui.diagnose.tell.remedies import RECONFIG, restart
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice
from condortui.model.answer import Answer
from condortui.model.condor.ads import PoolAds
from condortui.model.condor.host_config import HostConfig
from condortui.model.identity import Identity
from condortui.model.logs.address import peer_name
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_MOMENT
from condortui.model.words import counted
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.sightings import job_id_in
from condortui.state.cores.silent import USUAL_INTERVAL, silent_hosts

_DEFAULT_LIFETIME = 900
_INTERVAL_KNOBS = {"startd": "UPDATE_INTERVAL", "schedd": "SCHEDD_INTERVAL"}
_FIRST_UPDATE = 30  # A daemon sends its first ads within this many seconds of when it means to.
_LOST_TO_US_TOO = " We cannot reach it either, so it is probably down or off the network."
_UPDATES_MISSED = 2
_MACRO = re.compile(r"\$\(([\w.]+)")
_NUMBER = re.compile(r"\b[0-9]{1,9}\b")


class Way(StrEnum):
    NOT_LISTED = "not-listed"  # Its daemon runs, and the collector has no fresh ad from it.
    ANOTHER_COLLECTOR = "another-collector"
    ANOTHER_HOSTS_NAME = "another-hosts-name"  # Its ads overwrite those of that host.
    VANISHED = "vanished"  # It was there before, and we cannot see the host itself.
    SILENT = "silent"  # The same, but the collector has yet to drop its ads.
    WITHDREW = "withdrew"


@dataclass(frozen=True, slots=True)
class Missed:
    way: Way
    daemon: str = ""


@dataclass(kw_only=True, slots=True, eq=False)
class MissingHost(Sign[Missed]):
    collector: str
    is_lost_to_us: bool = False


class HostMissing(Rule[MissingHost]):
    """A host that runs a startd or a schedd is not in the collector, or one that was there has gone silent.

    Information if it withdrew its ads in good order. Glideins, offline ads and `transient` hosts are never missed.
    """

    kind = "host-missing"
    symptom = "host missing from the pool", "hosts missing from the pool"

    def of_pool(self, scene: Scene) -> Iterator[MissingHost]:
        if not scene.roster.answers:
            yield from _expired(scene)
            return
        answer = max(scene.roster.answers, key=lambda answer: answer.at)
        if scene.pool.hosts[answer.host].is_down("collector"):
            return
        for host in scene.watched():
            for daemon in _INTERVAL_KNOBS:
                if sign := _not_listed(host, daemon, answer, scene):
                    yield sign
        yield from _silent(answer, scene)
        # Of two central managers, only the one that was given to --discover remembers the pool's hosts.
        remembering = [one for one in scene.roster.answers if scene.pool.hosts[one.host].answers.known_hosts]
        yield from _gone(max(remembering, key=lambda one: one.at, default=answer), scene)

    def identity(self, key: Missed) -> Identity:
        """A host that has gone silent is the same problem once its ads have expired."""
        return Identity(self.kind, Way.VANISHED if key.way is Way.SILENT else key.way, (key.daemon,))

    def explains(self, sign: MissingHost, scene: Scene) -> Iterator[HostDown | Unreachable]:
        yield HostDown(sign.host)
        if sign.key.way in (Way.SILENT, Way.VANISHED):
            yield Unreachable(sign.host)

    def asks(
        self, sign: MissingHost, scene: Scene
    ) -> Iterator[CannotUpdate | ShutOut | Isolated | DaemonDown | HostDown | Unreachable]:
        yield CannotUpdate(sign.host)
        yield ShutOut(sign.host)
        yield Isolated(sign.host or "")
        yield DaemonDown(sign.host, sign.key.daemon)
        yield DaemonDown(sign.collector, "collector")
        if not sign.key.daemon:
            yield HostDown(sign.host)
            yield Unreachable(sign.host)

    def is_unexplained(self, signs: list[MissingHost]) -> bool:
        return signs[0].key.way is Way.NOT_LISTED

    def story(self, signs: list[MissingHost], scene: Scene) -> Story:
        who, latest = Who(signs, scene), signs[-1]
        hosts, collector = who.hosts("this host"), scene.name(latest.collector, CENTRAL_MANAGER)
        missing = f"{opening(hosts)} {who.by_hosts('is', 'are')} missing from the pool"
        when = f" at {clock_time(latest.first)}" if len(signs) == 1 else ""
        match latest.key.way:
            case Way.NOT_LISTED:
                expire = _lifetime_of_ads(latest, scene)
                return Story(
                    missing,
                    f"The {latest.key.daemon} runs there, but the collector on {collector} has no recent ad from it.",
                    Advice(
                        _filter_of(latest.collector, scene),
                        expire,
                        f"Read the end of {who.log(latest.key.daemon)}. Check that no firewall drops its traffic to "
                        f"{collector}.",
                    ),
                    is_a_mystery=True,
                    knobs=(_INTERVAL_KNOBS[latest.key.daemon],) if expire else (),
                )
            case Way.ANOTHER_COLLECTOR:
                return Story(
                    missing,
                    f"The {latest.key.daemon} runs there, but COLLECTOR_HOST does not name {collector}.",
                    Advice(
                        f"If it belongs in this pool, correct that on {hosts}, then run ",
                        RECONFIG,
                        " there. ",
                        where_set("COLLECTOR_HOST", latest.host, scene),
                    ),
                    why="it reports to another collector",
                )
            case Way.ANOTHER_HOSTS_NAME:
                other = who.peers("another host")
                return Story(
                    missing,
                    f"Its config gives it the name of {other}, so their ads overwrite each other in the collector.",
                    Advice(
                        f"On {hosts}, correct NETWORK_HOSTNAME or the machine's own name. Then ",
                        restart("master"),
                        ".",
                    ),
                    why=f"it has the same name as {other}",
                    knobs=("NETWORK_HOSTNAME",),
                )
            case Way.SILENT:
                cores = counted(sum(sign.cores for sign in signs), "core")
                lost = f" {sentence(who.jobs)} ran there." if who.job_count else ""
                we_too = _LOST_TO_US_TOO if len(signs) == 1 and latest.is_lost_to_us else ""
                return Story(
                    f"{opening(hosts)} {who.by_hosts('has', 'have')} gone silent, with {cores}",
                    f"The collector on {collector} last had an update{when}, and several are overdue.{we_too}{lost}",
                    f"Check that {hosts} has power and a network, and that HTCondor runs there. A job that ran there "
                    "goes on if the host is back before its lease ends, and is otherwise started again.",
                )
            case Way.VANISHED:
                return Story(
                    f"{opening(hosts)} {who.by_hosts('has', 'have')} gone from the pool",
                    f"The collector on {collector} last had an ad{when}. An orderly stop would have withdrawn it.",
                    f"Check that {hosts} has power and a network. If it comes and goes by design, add it to transient "
                    "in condortui's config.",
                )
            case Way.WITHDREW:
                return Story(
                    f"{opening(hosts)} left the pool in good order",
                    f"The ads were withdrawn after the collector last listed them{when}.",
                    "There is nothing to do. It is forgotten after a day.",
                )

    def mended(self, sign: MissingHost, scene: Scene) -> bool:
        return not sign.is_current and scene.talked_since(sign.collector, sign.host, sign.last)


def _not_listed(host: Host, daemon: str, answer: Answer[PoolAds], scene: Scene) -> MissingHost | None:
    lives, config = scene.lives(host.name), host.answers.config
    if host.daemons().get(daemon) != "up" or not host.answers.processes or config is None:
        return None
    interval = _update_interval(daemon, config)
    started, heard = lives.started(daemon) or 0.0, scene.roster.heard(host.name, daemon)
    # A collector loses every ad when it restarts, and gets each back with the next update.
    collector_started = scene.lives(answer.host).started("collector") or 0.0
    if heard and heard.at >= started - ONE_MOMENT:
        since, due = heard.at, heard.at + _UPDATES_MISSED * interval + _FIRST_UPDATE
    elif collector_started > started:
        since, due = collector_started, collector_started + interval + _FIRST_UPDATE
    else:
        since, due = started, started + _FIRST_UPDATE
    if answer.at <= max(due, started + _longest_offset(daemon, config) + _FIRST_UPDATE):
        return None
    its_collectors = {scene.resolve(peer_name(name) or "") for name in config.words("COLLECTOR_HOST", daemon)}
    is_ours = heard is not None or host.name == answer.host or not its_collectors.isdisjoint(scene.collectors)
    if not is_ours and config.value("FLOCK_TO"):
        return None
    said = f"last heard from the {daemon} on {host.name} at {clock_time(heard.at)}" if heard else ""
    teller = next((one for one in scene.roster.answers if heard and one.host == heard.collector), answer)
    way, namesake = Way.NOT_LISTED if is_ours else Way.ANOTHER_COLLECTOR, _namesake(host, config, scene)
    return MissingHost(
        key=Missed(Way.ANOTHER_HOSTS_NAME if namesake else way, daemon),
        peers=[namesake or answer.host],
        evidence=(),
        answers=[teller.excerpt(said or f"no ad from the {daemon} on {host.name}")],
        severity=Severity.ERROR if is_ours else Severity.WARNING,
        host=host.name,
        first=max(since, answer.at - scene.thresholds.linger_seconds),
        after=inf,
        is_current=True,
        collector=answer.host,
    )


def _update_interval(daemon: str, config: HostConfig) -> int:
    return config.number(_INTERVAL_KNOBS[daemon], daemon) or USUAL_INTERVAL


def _longest_offset(daemon: str, config: HostConfig) -> int:
    """How long UPDATE_OFFSET may delay a startd's first ad.

    It is often `$RANDOM_INTEGER(0,300)`. The startd drew another number than we are shown, so the greatest counts.
    """
    setting = config.get("UPDATE_OFFSET", daemon) if daemon == "startd" else None
    if setting is None or not setting.raw:
        return 0
    if setting.raw.isdecimal():
        return config.number("UPDATE_OFFSET", daemon) or 0
    macros = (config.get(knob, daemon) for knob in _MACRO.findall(setting.raw))
    texts = " ".join([setting.value, setting.raw, *(macro.raw for macro in macros if macro)])
    # Its purpose is to spread the updates over one interval, so that is the bound of an expression too.
    return max([_update_interval(daemon, config), *map(int, _NUMBER.findall(texts))])


def _namesake(host: Host, config: HostConfig, scene: Scene) -> str | None:
    """Another host that we follow, and whose name this one has taken."""
    name = scene.resolve(config.value("NETWORK_HOSTNAME") or config.value("FULL_HOSTNAME") or host.name)
    return name if name != host.name and scene.config(name) else None


def _filter_of(collector: str, scene: Scene) -> Advice:
    config = scene.config(collector)
    if config is None or not config.value("COLLECTOR_REQUIREMENTS", "collector"):
        return Advice()
    setting = where_set("COLLECTOR_REQUIREMENTS", collector, scene, "collector")
    return Advice("The collector silently drops every ad that does not meet COLLECTOR_REQUIREMENTS. ", setting, " ")


def _lifetime_of_ads(sign: MissingHost, scene: Scene) -> str:
    own, collectors, knob = scene.config(sign.host), scene.config(sign.collector), _INTERVAL_KNOBS[sign.key.daemon]
    if own is None or collectors is None:
        return ""
    interval = _update_interval(sign.key.daemon, own)
    lifetime = collectors.number("CLASSAD_LIFETIME", "collector") or _DEFAULT_LIFETIME
    if interval < lifetime:
        return ""
    return (
        f"Its ads expire between updates: {knob} there is {interval} s, and the collector's CLASSAD_LIFETIME is "
        f"{lifetime} s. Make the second three times the first. "
    )


def _silent(answer: Answer[PoolAds], scene: Scene) -> Iterator[MissingHost]:
    for name, heard in silent_hosts(scene.pool).items():
        ids = (job_id_in(ad, scene.resolve) for ad in scene.census.by_host[name])
        jobs = filter(None, (scene.pool.jobs.by_id.get(job_id or "") for job_id in ids))
        yield MissingHost(
            key=Missed(Way.SILENT),
            evidence=(),
            answers=[answer.excerpt(f"last heard from the startd on {name} at {clock_time(heard)}")],
            host=name,
            like_jobs=[job for job in jobs if not job.is_finished],
            cores=scene.census.cores[name],
            first=heard,
            after=inf,
            is_current=True,
            collector=answer.host,
            is_lost_to_us=name in scene.pool.hosts and scene.pool.hosts[name].is_followed,
        )


def _gone(answer: Answer[PoolAds], scene: Scene) -> Iterator[MissingHost]:
    """Hosts that the collector listed before. One that we can see has a rule that says more."""
    known = scene.pool.hosts[answer.host].answers.known_hosts
    if not (known and known.value) or scene.lives(answer.host).uptime("collector") < USUAL_INTERVAL + _FIRST_UPDATE:
        return
    seen = {host.name for host in scene.watched() if host.answers.processes}
    for past in known.value:
        name = scene.resolve(past.name)
        if name in seen or scene.roster.last_heard(name) or scene.is_transient(name):
            continue
        yield MissingHost(
            key=Missed(Way.WITHDREW if past.withdrew else Way.VANISHED),
            evidence=(),
            answers=[answer.excerpt(f"no ad from {past.name}")],
            severity=Severity.INFO if past.withdrew else Severity.ERROR,
            host=name,
            first=past.last_listed,
            after=inf,
            is_current=True,
            collector=answer.host,
        )


def _expired(scene: Scene) -> Iterator[MissingHost]:
    """With logs alone. A slot's ad may expire on a healthy host, so only a daemon's counts."""
    watched = {host.name for host in scene.watched()}
    for burst in scene.faults.of(Kind.AD_EXPIRED):
        name = burst.last.fields["name"]
        if "@" not in name and (host := scene.resolve(name)) in watched:
            collector = burst.last.log.host
            yield MissingHost(
                key=Missed(Way.VANISHED),
                evidence=burst.evidence,
                host=host,
                before=900,
                is_current=not scene.talked_since(collector, host, scene.time(burst.last)),
                collector=collector,
            )
