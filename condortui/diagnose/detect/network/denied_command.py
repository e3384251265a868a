"""What to tell someone whose command was denied, when the server's log is not at hand."""

from condortui.diagnose.detect.network.denials import Credential, DeniedCommand, is_a_daemon
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.tell.command_words import whom
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.model.advice import Advice
from condortui.model.words import brief

_WHAT_NEEDS = {"WRITE": "a change to its queue", "READ": "a query"}


def denied_command_story(sign: DeniedCommand, scene: Scene) -> Story:
    line, user = sign.evidence[0], brief(sign.user, 80)
    server, method = whom(line, scene), line.fields.get("method")
    what = brief(sign.command, 40) or _WHAT_NEEDS.get(sign.level, "a command")
    is_known = sign.key.credential is Credential.KNOWN
    knows = f"It knew the user{f' by {method}' if method else ''}, and did not authorize them." if is_known else ""
    return Story(
        f"{opening(server)} refused {what} from {user}",
        sentences(knows or "It could not tell who the user is.", sign.level and f"That needs {sign.level} access."),
        Advice(_advice(sign, user), "Its log has a line with PERMISSION DENIED, which says which list decided."),
    )


def _advice(sign: DeniedCommand, user: str) -> str:
    if sign.key.credential is not Credential.KNOWN:
        return "Give the user a credential that this pool accepts and maps, and leave the ALLOW lists as they are. "
    if not sign.level:
        return "The ALLOW_ and DENY_ lists of that host decide who may give which command. "
    is_an_admin = is_a_daemon(sign.user) or sign.user.startswith("root@")
    if sign.level == "ADMINISTRATOR" and not is_an_admin:
        return "Only those in ALLOW_ADMINISTRATOR may give that command, which usually means root. Ask one of them. "
    return Advice(
        f"If {user} should have that access, append the name to ALLOW_{sign.level} on that host, keep the other "
        f"entries, and check DENY_{sign.level}. Then run ",
        RECONFIG,
        " there, as someone who may. ",
    )
