"""The reason that a hold, an exception or a fatal error gives, parsed once.

Anyone who submits a job chooses its paths, arguments and policy expressions, and those end up inside reasons. So a
cause is taken from the code and subcode first, then from HTCondor's own fixed phrases and the errno. Loose words decide
last, never inside a path or an expression, and the cause is then only inferred.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import ASKED_FOR_HOLDS, Errno, HoldCode, Resource, VacateCode
from condortui.model.jobs.arguments import without_arguments
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Trait


class Side(StrEnum):
    ACCESS_POINT = "access point"
    EXECUTE_HOST = "execute host"


class Direction(StrEnum):
    INPUT = "input"
    OUTPUT = "output"
    SPOOL = "spool"


@dataclass(frozen=True, slots=True)
class Reason:
    text: str  # Without the wrapping that the shadow adds, or the job's arguments.
    own_words: str  # The same, without paths, URLs and expressions.
    code: HoldCode | None
    errno: Errno | None
    path: str | None
    url: str | None
    plugin: str | None
    side: Side | None  # Where the thing that failed was tried.
    direction: Direction | None
    execute_host: str | None
    was_asked_for: bool  # By a person or a submit file.
    stated: frozenset[Kind]  # Causes that a code, a fixed phrase or an errno gives.
    inferred: frozenset[Kind]  # Causes that only loose words suggest.
    complaint: str = ""  # What a transfer plugin said of the URL.

    def tells_of(self, kind: Kind) -> bool:
        return kind in self.stated or kind in self.inferred


_LONGEST = 2000

_CAUSE_OF_CODE = {
    HoldCode.FAILED_TO_START: Kind.EXEC_FAILED,
    HoldCode.BAD_DOCKER_IMAGE: Kind.EXEC_FAILED,
    HoldCode.SINGULARITY_TEST: Kind.EXEC_FAILED,
    HoldCode.BAD_TRANSFER_ACK: Kind.TRANSFER_FAILED,
    HoldCode.TRANSFER_OUTPUT: Kind.TRANSFER_FAILED,
    HoldCode.TRANSFER_INPUT: Kind.TRANSFER_FAILED,
    HoldCode.BAD_TRANSFER_GO_AHEAD: Kind.TRANSFER_FAILED,
    HoldCode.INPUT_TOO_LARGE: Kind.TRANSFER_FAILED,
    HoldCode.OUTPUT_TOO_LARGE: Kind.TRANSFER_FAILED,
}
_CAUSE_OF_ERRNO = {Errno.ENOSPC: Kind.DISK_FULL, Errno.EDQUOT: Kind.DISK_FULL, Errno.EMFILE: Kind.FD_EXHAUSTION}
_SUBCODE_IS_ERRNO = (
    HoldCode.FAILED_TO_START,
    HoldCode.CANNOT_OPEN_OUTPUT,
    HoldCode.CANNOT_OPEN_INPUT,
    HoldCode.TRANSFER_OUTPUT,
    HoldCode.TRANSFER_INPUT,
    HoldCode.BAD_IWD,
)
_POLICY_CODES = (HoldCode.JOB_POLICY, HoldCode.STARTD_POLICY, HoldCode.SYSTEM_POLICY)
_SELF_EVIDENT = (Kind.TRANSFER_FAILED, Kind.EXEC_FAILED, Kind.OUT_OF_MEMORY, Kind.NAME_RESOLUTION)

# HTCondor's own openings, which come before anything that a submitter can choose.
_OPENINGS = {
    Kind.EXEC_FAILED: re.compile(r"Failed to execute|Create_Process|Singularity test failed|Error running docker job"),
    Kind.TRANSFER_FAILED: re.compile(
        r"Transfer (?:input|output) files fail|Failed to transfer files|FILETRANSFER:|[A-Z]+ (?:at \S+ )?failed to "
        r"(?:send|receive|write) file"
    ),
    Kind.OUT_OF_MEMORY: re.compile(
        r"(?:Docker job|Job) has (?:gone over (?:cgroup )?memory|encountered an out-of-mem)"
    ),
}
_NO_SUCH_NAME = (
    r"(?:could not|couldn't|unable to|cannot|can't) resolve (?:host|proxy)|no such host|name or service not known"
    r"|failure in name resolution|unknown host|gethostbyname|getaddrinfo"
)
_MEMORY = r"(?:memory|\bram\b|residentsetsize)"
_OTHER_LIMITS = re.compile(r"time|long|hour|minute|disk|cpu|core|gpu|evaluated to", re.IGNORECASE)
_LOOSE_WORDS = {
    Kind.DISK_FULL: r"no space left|quota exceeded|not enough (?:disk )?space|disk (?:is )?full",
    Kind.FD_EXHAUSTION: r"out of file descriptors|file descriptor safety level",
    Kind.NAME_RESOLUTION: _NO_SUCH_NAME,
    Kind.OUT_OF_MEMORY: rf"memory limit|out of memory|\boom\b|bad_alloc|too much memory|{_MEMORY}[^.|]{{0,60}}exceed"
    rf"|\b(?:exceed\w*|more|above|over)\b[^.|]{{0,40}}{_MEMORY}",
    Kind.EXEC_FAILED: r"failed to execute|exec format error|(?:bad|invalid) interpreter|job_wrapper"
    r"|executable (?:file )?(?:not found|.{0,200}does not exist)|not a valid windows exec|file not executable"
    r"|(?:singularity|apptainer)[^|]{0,60}fail|container creation failed|error response from daemon|^fatal: "
    r"|(?:cannot|unable to|failed to) (?:start|create|find|pull|run) (?:the )?(?:docker )?(?:container|image)",
    Kind.TRANSFER_FAILED: r"failed to (?:send|receive|transfer) (?:\w+ )?file|file transfer|transfer plugin"
    r"|(?:upload|download)\w* fail|error (?:receiving|sending) file|transfer_?(?:in|out)put_?mb",
}
_TOO_LITTLE_USED = re.compile(
    r"\b(?:under|below|less than|unused|underus|wast|lower|reduce|over-?request)"
    r"|\b(?:request(?:ed|s|ing)|ask(?:ed|s|ing) for) (?:\w+ )?(?:more|too much)"
)

_RELAYED = re.compile(r"Error from (?:\S+ on )?(?P<slot>\S+): ")
_EXECUTION_POINT = re.compile(r"execution point (?P<slot>\S+@[\w.-]*\w)")
_ASKED_FOR = re.compile(r"via condor_|submitted on hold|Spooling input")
_BY_POLICY = re.compile(r"The (?:job attribute|system macro) \w+ expression")
_ERRNO = re.compile(r"\berrno[ =:]+(?P<number>\d+)")
_URL = re.compile(r"\b[a-z][a-z0-9+.-]*://[^\s,;)|'\"]+")
_PLUGIN = re.compile(r"(?:plugin|from) (?:\S*/)?(?P<name>\w+_plugin)\b|plugin for type (?P<scheme>\w+)")
_COMPLAINT = re.compile(r"(?:\|Error|Details): (?P<words>(?:(?!\|Error: )[^|])+?)\.? \( URL file = ")
_PATHS = (
    re.compile(r"(?:reading from|writing to) (?:file )?(?P<path>.+?): \(errno"),
    re.compile(
        r"(?:Failed to execute|Failed to (?:stat|open)(?: file)?|Can't open)\s+(['\"])(?P<path>.+?)\1(?=[ :]|$)"
    ),
    re.compile(r"(?:Create_Process\(|executable \")(?P<path>[^,\")]+)"),
    re.compile(r"(?:receive|receiving|send|sending|write|JOB_WRAPPER) file (?P<path>[^(].*?)(?=: |; |\||$)"),
)
_CHOSEN_BY_SUBMITTER = re.compile(
    r"expression '.*(?:' evaluated|$)"
    r"|with arguments .*?(?=: (?:\(errno|invalid interpreter)|$)"
    r"|(?<=Create_Process\().*(?=\) failed)"
    r"|^(?:About to exec|Using wrapper|IWD:|(?:In|Out)put file:|Error file:|Env =).*"
    r"|(?<!\w)(?:'[^']*[/\\][^']*'|\"[^\"]*[/\\][^\"]*\")"
    r"|[^\s(|:]*[/\\][^\s|;,)]*"
)
_SIDES = (
    (Side.ACCESS_POINT, re.compile(r"failure at access point|\b(?:SHADOW|SCHEDD) (?:at \S+ )?(?:- |failed to )")),
    (Side.EXECUTE_HOST, re.compile(r"failure at (?:the )?execution point|\bSTARTER (?:at \S+ )?(?:- |failed to )")),
)
_DIRECTIONS = (
    (Direction.OUTPUT, re.compile(r"Transfer output|STARTER at \S+ failed to send")),
    (Direction.INPUT, re.compile(r"Transfer input|SHADOW at \S+ failed to send|STARTER at \S+ failed to receive")),
)


def reason_of(event: Event) -> Reason:
    """For a line that gives no reason apart, the whole line is the reason."""
    fields = event.fields
    return _parsed(event.kind, fields.get("reason") or event.body, fields.get("code"), fields.get("subcode"))


def hold_reason(ad: JobAd) -> Reason:
    return _parsed(Kind.JOB_HELD, ad.hold_reason or "", ad.hold_code, ad.hold_subcode)


def reason_in_ad(ad: JobAd) -> Reason:
    """Why it is held, or else why its last run was cut short."""
    return (
        hold_reason(ad)
        if ad.hold_reason or ad.hold_code
        else _parsed(Kind.JOB_HELD, ad.vacate_reason or "", None, None)
    )


@lru_cache(1024)
def _parsed(kind: Kind, whole: str, code_number: str | None, subcode: str | None) -> Reason:
    text = " ".join(without_arguments(whole)[:_LONGEST].split())
    relayed = _RELAYED.match(text)
    if relayed:
        text = text[relayed.end() :]
    slot = relayed or _EXECUTION_POINT.search(text)
    code = HoldCode.of(code_number) if Trait.GIVES_REASON in kind.traits else None
    path, url = _path_in(text), _URL.search(text)
    own_words = _own_words(text, path)
    plugin = _PLUGIN.search(text.replace(path, "") if path else text)
    complaint = _COMPLAINT.search(text) if url else None
    errno = _errno(own_words, code, subcode, bool(url or plugin))
    was_asked_for = code in ASKED_FOR_HOLDS or bool(_ASKED_FOR.match(text))
    stated: set[Kind] = set()
    inferred: set[Kind] = set()
    if not was_asked_for:
        stated = _stated(kind, own_words, code, errno)
        if subcode == Resource.MEMORY and _subcode_tells(code, text):
            stated.add(Kind.OUT_OF_MEMORY)
        if code_number == VacateCode.CONTAINER_ERROR:
            stated.add(Kind.EXEC_FAILED)
        inferred = _inferred(kind, own_words, code, stated)
    return Reason(
        text=text,
        own_words=own_words,
        code=code,
        errno=errno,
        path=path,
        url=url[0] if url else None,
        plugin=(plugin["name"] or f"{plugin['scheme']} plugin") if plugin else None,
        side=Side.EXECUTE_HOST if plugin else _side(own_words),
        direction=next((direction for direction, words in _DIRECTIONS if words.search(own_words)), None),
        execute_host=slot["slot"].rpartition("@")[2] if slot else None,
        was_asked_for=was_asked_for,
        stated=frozenset(stated),
        inferred=frozenset(inferred),
        complaint=complaint["words"] if complaint else "",
    )


def _path_in(text: str) -> str | None:
    """The file that the reason is about. After a plugin's URL comes the plugin's own talk, which is about others."""
    before_url = _URL.split(text, 1)[0]
    for pattern in _PATHS:
        if found := pattern.search(before_url):
            return found["path"]
    return None


def own_words_of(text: str) -> str:
    """A line without the parts that a submitter can choose."""
    text = without_arguments(text)
    return _own_words(text, _path_in(text))


def _own_words(text: str, path: str | None) -> str:
    if path:
        text = text.replace(path, "…")
    return _CHOSEN_BY_SUBMITTER.sub("…", _URL.sub("…", text))


def _errno(own_words: str, code: HoldCode | None, subcode: str | None, by_plugin: bool) -> Errno | None:
    if code in _POLICY_CODES or _BY_POLICY.match(own_words):
        return None
    if by_plugin:
        # A plugin's subcode is its exit status, and complaints about other plugins follow its own error.
        own_words = own_words.partition("||")[0]
    elif code in _SUBCODE_IS_ERRNO and (errno := Errno.of(subcode)):
        return errno
    if found := _ERRNO.search(own_words):
        return Errno.of(found["number"])
    return Errno.worded_in(own_words)


def _side(own_words: str) -> Side | None:
    """The side that has an error of its own is named just before it. The other only saw the transfer stop."""
    before_error = re.split(r"\|Error:|: (?:error )?(?:reading|writing)", own_words, maxsplit=1)
    named = sorted((found.start(), side) for side, words in _SIDES for found in words.finditer(before_error[0]))
    if not named:
        return None
    _, side = named[-1] if len(before_error) > 1 else named[0]
    return side


def _subcode_tells(code: HoldCode | None, text: str) -> bool:
    """A site chooses the subcodes of its own policies, and may copy this one from an example about memory."""
    if code in (HoldCode.STARTD_POLICY, HoldCode.SYSTEM_POLICY):
        return bool(re.search(_MEMORY, text, re.IGNORECASE)) or not _OTHER_LIMITS.search(text)
    return code is HoldCode.OUT_OF_RESOURCES


def _stated(kind: Kind, own_words: str, code: HoldCode | None, errno: Errno | None) -> set[Kind]:
    causes = {_CAUSE_OF_ERRNO[errno]} if errno in _CAUSE_OF_ERRNO else set()
    if kind in _SELF_EVIDENT:
        causes.add(kind)
    elif code in _CAUSE_OF_CODE:
        causes.add(_CAUSE_OF_CODE[code])
    elif code not in _POLICY_CODES:
        causes |= {cause for cause, opening in _OPENINGS.items() if opening.match(own_words)}
    if kind is Kind.FD_EXHAUSTION and re.search(_LOOSE_WORDS[kind], own_words.lower()):
        causes.add(kind)
    return causes


def _inferred(kind: Kind, own_words: str, code: HoldCode | None, stated: set[Kind]) -> set[Kind]:
    if Trait.GIVES_REASON not in kind.traits or _BY_POLICY.match(own_words):
        return set()
    if stated == {Kind.TRANSFER_FAILED}:
        # A plugin gives no errno, so its words are all there is to say why.
        possible = [Kind.NAME_RESOLUTION, Kind.DISK_FULL]
    elif stated:
        possible = []
    elif code in _POLICY_CODES or code is HoldCode.OUT_OF_RESOURCES:
        # A person wrote this reason for a limit. It says nothing about a host's disks or network.
        possible = [Kind.OUT_OF_MEMORY]
    else:
        possible = list(_LOOSE_WORDS)
    words = own_words.lower()
    for cause in possible:
        if re.search(_LOOSE_WORDS[cause], words) and not (
            cause is Kind.OUT_OF_MEMORY and _TOO_LITTLE_USED.search(words)
        ):
            return {cause}
    return set()
