"""Asks for the end of a failed DAG's `dagman.out`."""

import shlex

from condortui.answers.query import Query
from condortui.model.answer import Question
from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.dag_files import dagman_out, is_dagman

MOST_BYTES = 256 * 1024


def query_for(ad: JobAd, schedd_name: str = "") -> Query | None:
    """None unless this is a DAG that failed. A file that cannot be read gives no lines, since that is usual."""
    if not (is_dagman(ad) and ad.status is JobStatus.COMPLETED and ad.exit_code):
        return None
    path = dagman_out(ad)
    if path is None or not path.startswith("/") or not path.isprintable():
        return None
    file = shlex.quote(path)
    shown = f"tail -c {MOST_BYTES} {file}"
    # The path is a user's choice, so a link is not followed. The first line may be cut, with a secret half in it.
    script = f"[ -f {file} ] && [ ! -h {file} ] && $T {shown} 2>/dev/null | sed 1d; true"
    return Query(Question.DAG_LOG, shown, script, subject=f"{schedd_name}#{ad.number}" if schedd_name else ad.number)
