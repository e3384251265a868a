"""Whether a reconfig ended the fault that a line tells of. Many are run in hope, and change nothing."""

from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign
from condortui.model.logs.event import Event

_TURNS_MISSED = 2
_SHORTEST_SILENCE = 20


def end_by_reconfig(line: Event, sign: AnySign, scene: Scene, longest_silence: float) -> float:
    """When the daemon took in a new config; infinity if the fault may stand. `line` is the sign's last.

    The repair may lie outside the config. So any reconfig will do, once a line that kept coming has stopped, or
    after `longest_silence` seconds.
    """
    if (new := scene.next_new_config(line)) < inf:
        return new
    silence = longest_silence
    if sign.count > 1 and sign.last > sign.first:
        usual_gap = (sign.last - sign.first) / (sign.count - 1)
        silence = min(silence, max(_SHORTEST_SILENCE, _TURNS_MISSED * usual_gap))
    reconfig = scene.next_reading_of_config(line)
    return reconfig if scene.now - reconfig > silence else inf
