import pytest

from condortui.answers.users_files import dag_log_query
from condortui.parse.dag_log import dag_log
from tests import replies as said
from tests.dags import dagman_ad, end, failed_node, start
from tests.helpers import dated


@pytest.mark.parametrize("schedd_name", ["", "schedd2"])
def test_the_run_is_found_whichever_of_the_hosts_schedds_has_the_job(schedd_name):
    (ad,) = said.history("ap1", "10:01:00", dagman_ad()).value
    text = dated(start() + failed_node("align", 3) + end(["align"], done=0, total=3))
    told = dag_log(said.answered("ap1", dag_log_query(ad, schedd_name), "10:01:01", text).reply)
    assert (told.number, told.has_failed) == ("1.0", True)
