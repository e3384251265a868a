"""Where a DAG's files are, by the ad of DAGMan's own job."""

import posixpath
import re

from condortui.model.ads import JobAd

LOG_SUFFIX = ".dagman.out"

_PROGRAMS = ("condor_dagman", "pegasus-dagman")
_SCHEDULER_UNIVERSE = 7
# HTCondor puts single quotes around an argument, or a part of one, that has a space.
_VALUE = r"(?P<value>(?:[^\s']|'[^']*')+)"
_DAG = re.compile(rf"(?:^| )-dag {_VALUE}", re.IGNORECASE)
_OUTPUT_FOLDER = re.compile(rf" -outfile_dir {_VALUE}", re.IGNORECASE)


def is_dagman(ad: JobAd) -> bool:
    return ad.universe == _SCHEDULER_UNIVERSE and posixpath.basename(ad.program or "") in _PROGRAMS


def dag_file(ad: JobAd) -> str | None:
    """As its owner gave it. Of several, the first gives the other files their names."""
    return _argument(_DAG, ad)


def dagman_out(ad: JobAd) -> str | None:
    if (file := dag_file(ad)) is None:
        return None
    if folder := _argument(_OUTPUT_FOLDER, ad):
        file = posixpath.join(folder, posixpath.basename(file))
    return posixpath.join(ad.folder or "", file + LOG_SUFFIX)


def _argument(option: re.Pattern[str], ad: JobAd) -> str | None:
    found = option.search(ad.arguments or "")
    return found["value"].replace("'", "") if found else None
