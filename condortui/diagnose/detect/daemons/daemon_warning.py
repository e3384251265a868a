from collections.abc import Iterator

from condortui.diagnose.detect.notices import Noticed, NoticeRule, noticed
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing
from condortui.diagnose.link.topics import TroubleOn
from condortui.model.logs.kinds import Kind

OFTEN = 3


class DaemonWarning(NoticeRule):
    """A daemon logged, 3 times or more, a known line that other faults cause and that healthy pools log now and then.

    Near another problem that involves the same host, it hangs beneath that problem.
    """

    kind = "daemon-warning"
    symptom = "daemon warning", "daemon warnings"
    is_only_a_line = True

    def of_pool(self, scene: Scene) -> Iterator[Noticed]:
        for burst in scene.faults.of(Kind.NOTICE):
            sign = noticed(burst.evidence)
            if sign.notice.is_common:
                sign.count = burst.count
                sign.standing = Standing.ALONE if burst.count >= OFTEN else Standing.ONLY_AS_SYMPTOM
                yield sign

    def asks(self, sign: Noticed, scene: Scene) -> Iterator[TroubleOn]:
        yield TroubleOn(sign.host)

    def mended(self, sign: Noticed, scene: Scene) -> bool:
        return scene.now - sign.last > sign.after
