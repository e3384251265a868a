import time
from dataclasses import replace

import pytest

from condortui.model.logs.kinds import Severity
from condortui.silences.covering import with_silences
from condortui.silences.file import SilenceFile
from condortui.silences.pool_silences import PoolSilences
from condortui.views.labels import WHOLE_NAMES
from condortui.views.problems.silences import silence_note
from tests.helpers import engine_of, run
from tests.samples import DENIAL


@pytest.mark.parametrize("made", ["in the console", "after a report", "before any report"])
def test_a_silenced_warning_comes_back_as_an_error(made):
    error = engine_of({"ep1/StartLog": f"10:00:00 {DENIAL}x"}).pool.findings[0]
    warning, silences = replace(error, severity=Severity.WARNING), PoolSilences("")
    if made == "after a report":
        silences.refresh([warning], is_whole=True)
    if made == "in the console":
        silences.add(warning, 3600, "known")
    else:
        run("silence", warning.id, "--for", "1h", "--reason", "known")
    silences.refresh([warning], is_whole=True)
    saved = SilenceFile().load(time.time())
    assert with_silences([warning], saved)[0].silenced
    assert with_silences([replace(warning, severity=Severity.INFO)], saved)[0].silenced
    (back,) = with_silences([error], saved)
    assert not back.silenced and "it has become an error" in silence_note(back, WHOLE_NAMES)
