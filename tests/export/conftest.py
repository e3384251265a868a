import shutil

import pytest

from tests.export.reading import TOKEN

HOSTILE = '</pre><script>alert(1)</script> [/x] ![i](http://evil.test/i) ``` "q" \\ \x1b[2J {0} &amp;'
HOST = 'ep<b>"\\\n\x1b[1m'


@pytest.fixture
def hostile(recorded, tmp_path):
    logs = shutil.copytree(recorded("incident"), tmp_path / "logs")
    (logs / HOST).mkdir()
    line = (
        f'12/25/26 12:48:00 ERROR "{HOSTILE} https://ann:hunter2@data.test/f {TOKEN} '.encode()
        + b'\xff" at line 1 in file x\n'
    )
    (logs / HOST / "StartLog").write_bytes(b"12/25/26 12:47:00 slot1: Changing state: Owner -> Unclaimed\n" + line)
    return logs
