"""Where a DAG's files are, by the ad of DAGMan's own job."""

import posixpath
import re

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import Universe

LOG_SUFFIX = ".dagman.out"

_PROGRAMS = ("condor_dagman", "pegasus-dagman")
# HTCondor puts single quotes around an argument, or a part of one, that has a space.
_VALUE = r"(?P<value>(?:[^\s']|'[^']*')+)"
_DAG = re.compile(rf"(?:^| )-dag {_VALUE}", re.IGNORECASE)
_OUTPUT_FOLDER = re.compile(rf" -outfile_dir {_VALUE}", re.IGNORECASE)


def is_dagman(ad: JobAd) -> bool:
    return runs_dagman(ad.universe, ad.program)


def runs_dagman(universe: int | None, program: str | None) -> bool:
    return universe == Universe.SCHEDULER and posixpath.basename(program or "") in _PROGRAMS


def dag_file(ad: JobAd) -> str | None:
    """As its owner gave it. Of several, the first gives the other files their names."""
    return _argument(_DAG, ad)


def dagman_out(ad: JobAd) -> str | None:
    if (file := dag_file(ad)) is None:
        return None
    if folder := _argument(_OUTPUT_FOLDER, ad):
        file = posixpath.join(folder, posixpath.basename(file))
    return posixpath.join(ad.folder or "", file + LOG_SUFFIX)


def naming_its_files(arguments: str) -> str:
    """The only arguments of DAGMan's that we need. Others can hold a user's environment."""
    return " ".join(found.group().strip() for option in (_DAG, _OUTPUT_FOLDER) if (found := option.search(arguments)))


def _argument(option: re.Pattern[str], ad: JobAd) -> str | None:
    found = option.search(ad.arguments or "")
    return found["value"].replace("'", "") if found else None
