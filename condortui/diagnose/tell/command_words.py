"""A tool's error, told from the client's side."""

from condortui.diagnose.detect.scene import Scene
from condortui.model.logs.address import parse_address
from condortui.model.logs.event import COMMAND, Event

TRY_WITH_DEBUG = "To see each step, run the command again with -debug and _CONDOR_TOOL_DEBUG=D_SECURITY. "


def is_a_commands(line: Event) -> bool:
    return line.log.daemon == COMMAND


def callee_of(line: Event, scene: Scene) -> str | None:
    """The host that the tool was calling."""
    if "local" in line.fields:
        return line.log.host
    address = parse_address(line.fields.get("server", ""))
    if address and address.alias:
        return scene.resolve(address.alias)
    return scene.peer(line, "server")


def whom(line: Event, scene: Scene) -> str:
    """As in "the schedd on ap2", or "the local startd"."""
    daemon = line.fields.get("callee")
    host = scene.name(callee_of(line, scene), "")
    if not host:
        return f"the {'local ' if 'local' in line.fields else ''}{daemon}" if daemon else "the daemon that it called"
    return f"the {daemon} on {host}" if daemon else host
