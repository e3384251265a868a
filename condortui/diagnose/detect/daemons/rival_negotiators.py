from collections import defaultdict
from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.remedies import apply_daemon_list
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice
from condortui.model.condor.host_config import HostConfig
from condortui.model.logs.kinds import Severity
from condortui.pool.hosts.host import Host

_SHARE_THE_WORK = ("NEGOTIATOR_SLOT_CONSTRAINT", "NEGOTIATOR_JOB_CONSTRAINT", "NEGOTIATOR_SUBMITTER_CONSTRAINT")

Rival = Sign[None]


class RivalNegotiators(Rule[Rival]):
    """Negotiators run on several hosts for one collector, and no constraint or HAD shares the work between them."""

    kind = "rival-negotiators"
    symptom = "rival negotiator", "rival negotiators"

    def of_pool(self, scene: Scene) -> Iterator[Rival]:
        by_collector: defaultdict[str, list[Host]] = defaultdict(list)
        for host in scene.watched():
            config, heard = host.answers.config, scene.roster.heard(host.name, "negotiator")
            if config and heard and host.processes_of("negotiator") and _serves_the_whole_pool(config):
                by_collector[heard.collector].append(host)
        for hosts in by_collector.values():
            usual, *rivals = sorted(hosts, key=lambda host: (host.name not in scene.collectors, host.name))
            for rival in rivals:
                if answer := rival.answers.processes:
                    yield Sign(
                        key=None,
                        evidence=(),
                        answers=scene.lives(rival.name).process_excerpts("negotiator"),
                        severity=Severity.WARNING,
                        host=rival.name,
                        peers=[usual.name],
                        first=scene.lives(rival.name).started("negotiator") or answer.at,
                        last=scene.now,
                        is_current=True,
                    )

    def story(self, signs: list[Rival], scene: Scene) -> Story:
        who, host = Who(signs, scene), signs[0].host
        return Story(
            f"{opening(who.hosts())} {who.by_hosts('runs', 'run')} a second negotiator, beside the one on "
            f"{who.peers(CENTRAL_MANAGER)}",
            "They hand out the same slots, so claims collide. Each keeps its own priorities and limits.",
            Advice(
                f"If that is not meant, take NEGOTIATOR out of DAEMON_LIST on {who.hosts()}, then run ",
                apply_daemon_list(host, scene),
                " there. ",
                where_set("DAEMON_LIST", host, scene),
            ),
            knobs=("DAEMON_LIST",),
        )

    def mended(self, sign: Rival, scene: Scene) -> bool:
        return False  # Once only one runs, there is no such sign.


def _serves_the_whole_pool(config: HostConfig) -> bool:
    has_a_standby = "HAD" in map(str.upper, config.words("DAEMON_LIST"))
    has_a_share = any(setting.knob.upper().endswith(_SHARE_THE_WORK) for setting in config.set_in_files())
    return not (config.unreadable or has_a_standby or has_a_share)
