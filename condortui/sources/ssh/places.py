"""A host's logs, wherever its config puts them, as one folder in which each has its usual name."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.local_daemons import local_daemons, log_of_schedd
from condortui.model.logs.event import EVENT_LOG
from condortui.model.logs.files import daemon_of, file_of, is_off_limits, log_of, subsystem_of
from condortui.model.logs.registry import LOG_TYPES, daemon_of_subsystem
from condortui.model.logs.startd_log import log_of_startd
from condortui.sources.follow.folder import Folder, Span, Stat
from condortui.sources.ssh.transport.sftp import FolderError, NoSuchFolder

_LOG_MACRO = "$(LOG)"


class Place(NamedTuple):
    folder: str
    name: str


def moved_logs(config: HostConfig | None, log_dir: str) -> dict[str, Place]:
    """By usual name, the logs that are in another folder or have a name that does not say who writes them."""
    log_dir = posixpath.normpath(log_dir)
    if config is None or posixpath.normpath(config.value("LOG")) != log_dir:
        return {}
    listed = map(daemon_of_subsystem, config.words("DAEMON_LIST"))
    daemons = [*(log_type.daemon for log_type in LOG_TYPES if log_type.subsystem), *filter(None, listed), EVENT_LOG]
    moved: dict[str, Place] = {}
    for daemon in dict.fromkeys(daemons):
        path = _path_of_log(config, daemon)
        if not path or path.startswith("/dev/"):
            continue
        place = Place(*posixpath.split(posixpath.normpath(posixpath.join(log_dir, path))))
        # A file that several daemons share is read once.
        is_read_already = place in moved.values() or (place.folder == log_dir and daemon_of(place.name) in daemons)
        if not is_read_already and not is_off_limits(place.name) and not is_off_limits(file_of(daemon)):
            moved[file_of(daemon)] = place
    for usual, path in _logs_of_local_daemons(config):
        place = Place(*posixpath.split(posixpath.normpath(posixpath.join(log_dir, path))))
        is_shared = place.folder == log_dir and place.name in (file_of("startd"), file_of("schedd"))
        is_read_already = is_shared or place in (*moved.values(), Place(log_dir, usual))
        if not is_read_already and not path.startswith("/dev/") and not is_off_limits(place.name):
            moved[usual] = place
    return moved


def _logs_of_local_daemons(config: HostConfig) -> Iterator[tuple[str, str]]:
    """The name that we give it, and its path."""
    for startd in local_daemons(config, "STARTD"):
        yield log_of_startd(startd.name), startd.log_path
    for schedd in local_daemons(config, "SCHEDD"):
        yield log_of_schedd(schedd), schedd.log_path


def _path_of_log(config: HostConfig, daemon: str) -> str:
    if daemon == EVENT_LOG:
        return config.value("EVENT_LOG", "schedd")
    setting = config.get(f"{subsystem_of(daemon)}_LOG", daemon)
    if setting is None:
        return ""
    own_folder = config.settings.get(f"{subsystem_of(daemon)}.LOG")
    if own_folder and setting.raw.startswith(f"{_LOG_MACRO}/"):  # The tool expanded the macro as a tool sees it.
        return own_folder.value + setting.value.removeprefix(config.value("LOG"))
    return setting.value


class GatheredFolder:
    """A log that the config has moved, but that is not in its new place yet, is still read in its old one."""

    def __init__(self, log_dir: str, main: Folder, open_folder: Callable[[str], Folder]) -> None:
        self.unlistable: dict[str, str] = {}  # The reason, by the name of each log that it hides.
        self._log_dir = posixpath.normpath(log_dir)
        self._folders = {self._log_dir: main}
        self._open_folder = open_folder
        self._config: HostConfig | None = None
        self._moved: dict[str, Place] = {}
        self._real: dict[str, Place] = {}  # By the name that the last listing gave it.

    def use(self, config: HostConfig | None) -> None:
        if config is not self._config:
            self._config = config
            self._moved = moved_logs(config, self._log_dir)

    def listing(self) -> dict[str, Stat]:
        main = self._folders[self._log_dir].listing()
        self._real, self.unlistable = {}, {}
        if not self._moved:
            return main
        listings = {self._log_dir: main}
        files = dict(main)
        for usual, place in self._moved.items():
            try:
                if place.folder not in listings:
                    listings[place.folder] = self._folder(place.folder).listing()
            except NoSuchFolder:
                continue  # Hosts often share a config that names a folder which only some of them have.
            except FolderError as error:
                # A daemon's usual log name marks the host as not seen. The event log only repeats what those logs say.
                name = place.name if usual == file_of(EVENT_LOG) else usual
                self.unlistable[name] = f"cannot list {place.folder}: {error}"
                continue
            self._gather(files, usual, place, listings[place.folder])
        return files

    def read(self, spans: list[Span]) -> list[bytes | OSError]:
        if not self._real:
            return self._folders[self._log_dir].read(spans)
        by_folder: defaultdict[str, dict[int, Span]] = defaultdict(dict)
        for index, span in enumerate(spans):
            place = self._real.get(span.name) or Place(self._log_dir, span.name)
            by_folder[place.folder][index] = span._replace(name=place.name)
        replies: dict[int, bytes | OSError] = {}
        for folder, its_spans in by_folder.items():
            replies.update(zip(its_spans, self._folders[folder].read(list(its_spans.values())), strict=True))
        return [replies[index] for index in range(len(spans))]

    def _folder(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = self._open_folder(path)
        return self._folders[path]

    def _gather(self, files: dict[str, Stat], usual: str, place: Place, listing: dict[str, Stat]) -> None:
        """Puts one log's files into `files` under their usual names, in place of any that it left behind."""
        endings = {name: name.removeprefix(place.name) for name in listing if name.startswith(place.name)}
        renamed = {name: usual + ending for name, ending in endings.items() if _is_part_of(usual, usual + ending)}
        if not renamed:
            return
        for name in [name for name in files if _is_part_of(usual, name)]:
            del files[name]
        for name, new_name in renamed.items():
            if place.folder == self._log_dir:
                files.pop(name, None)
            files[new_name] = listing[name]
            self._real[new_name] = Place(place.folder, name)


def _is_part_of(log: str, file: str) -> bool:
    """Rotated files count, and so does each slot's StarterLog."""
    is_of_a_slot = log == file_of("starter") and file.startswith(f"{log}.")
    return is_of_a_slot or log_of(file).log == log
