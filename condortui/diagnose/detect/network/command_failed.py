from collections.abc import Iterator

from condortui.diagnose.detect.notices import Noticed, NoticeRule, noticed, story_of
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.topics import DaemonDown, Misconfigured
from condortui.diagnose.tell.command_words import callee_of, whom
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Kind


class CommandFailed(NoticeRule):
    """Someone pasted the error of one of HTCondor's tools. `parse/catalogue/command.py` lists them.

    A tool that was denied, or could not authenticate, is told under those kinds.
    """

    kind = "command-failed"
    symptom = "failed command", "failed commands"

    def of_pool(self, scene: Scene) -> Iterator[Noticed]:
        for burst in scene.faults.of(Kind.COMMAND_FAILED):
            sign = noticed(burst.evidence)
            sign.key = (*sign.key, burst.last.fields.get("callee", ""))
            sign.count, sign.is_current = burst.count, True
            sign.peers = [server] if (server := callee_of(burst.last, scene)) and server != sign.host else []
            yield sign

    def asks(self, sign: Noticed, scene: Scene) -> Iterator[DaemonDown | Misconfigured]:
        line = sign.evidence[-1]
        if daemon := line.fields.get("callee"):
            yield from (DaemonDown(host, daemon) for host in (callee_of(line, scene), sign.host))
        yield Misconfigured(sign.host)

    def scope(self, signs: list[Noticed]) -> Scope:
        return signs[0].notice.scope

    def story(self, signs: list[Noticed], scene: Scene) -> Story:
        return story_of(signs, scene, whom=whom(signs[-1].evidence[-1], scene))

    def mended(self, sign: Noticed, scene: Scene) -> bool:
        return False  # A paste does not say whether the command was tried again.
