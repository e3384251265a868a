"""Asks for the end of a file that a user's job wrote: a failed DAG's `dagman.out`, or a failed job's error file.

A file that cannot be read gives no lines, since that is usual.
"""

import re
import shlex

from condortui.answers.query import Query
from condortui.model.answer import Question
from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus
from condortui.model.jobs.dag_files import dagman_out, is_dagman

MOST_BYTES = 256 * 1024
_MOST_BYTES_OF_ERRORS = 4096
_LINES_OF_ERRORS = 3
_LONG_ENOUGH_FOR_A_SECRET = re.compile(r"""[^\s'"=]{4,}""")

# The user chooses the path, and could name a file of our own login's. So the file that is open must be that user's.
# Where it is cut, its first line goes, which may hold half of a secret.
_TAIL = """[ -f "$1" ] && [ ! -h "$1" ] && {
find -L /dev/fd/0 -maxdepth 0 -type f -user "$2" | grep -q . &&
if [ "$(wc -c < "$1")" -gt "$3" ]; then tail -c "$3" | sed 1d; else cat; fi; } < "$1\""""


def dag_log_query(ad: JobAd, schedd_name: str = "") -> Query | None:
    """None unless this is a DAG that failed."""
    if not (is_dagman(ad) and ad.status is JobStatus.COMPLETED and ad.exit_code):
        return None
    return _tail(Question.DAG_LOG, dagman_out(ad), MOST_BYTES, ad, schedd_name)


def error_file_query(ad: JobAd, schedd_name: str = "") -> Query | None:
    """None unless this job failed."""
    if is_dagman(ad) or ad.status is not JobStatus.COMPLETED or not (ad.exit_code or ad.exit_signal):
        return None
    query = _tail(Question.ERROR_FILE, ad.error_file, _MOST_BYTES_OF_ERRORS, ad, schedd_name)
    if query is None:
        return None
    # A program that fails often repeats its arguments, which no report may hold.
    words = sorted(set(_LONG_ENOUGH_FOR_A_SECRET.findall(ad.arguments or "")), key=len, reverse=True)
    return query._replace(
        shown=f"tail {shlex.quote(ad.error_file or '')}",
        script=f"{{ {query.script}; }} | grep . | tail -n {_LINES_OF_ERRORS}",
        left_out=tuple(words),
    )


def _tail(question: Question, path: str | None, most_bytes: int, ad: JobAd, schedd_name: str) -> Query | None:
    if path is None or not ad.owner or not path.startswith("/") or not (path + ad.owner).isprintable():
        return None
    script = f"$T {shlex.join(['sh', '-c', _TAIL, 'sh', path, ad.owner, str(most_bytes)])} 2>/dev/null; true"
    subject = f"{schedd_name}#{ad.number}" if schedd_name else ad.number
    return Query(question, f"tail -c {most_bytes} {shlex.quote(path)}", script, subject=subject)
