"""Whatever is pasted, it gets a report in every format, or one line that says why not."""

import json
from pathlib import Path
from random import Random

import pytest

from tests.damage.rubbish import damaged_output, seeds
from tests.damage.showing import show_everything
from tests.helpers import read
from tests.parse.printed import test_forms

RECORDED = [
    text
    for file in sorted((Path(__file__).parents[1] / "fixtures/pastes").iterdir())
    for text in json.loads(file.read_text()).values()
]
WRITTEN = [text for text, _, _ in test_forms.ANSWERS]


@pytest.mark.parametrize("seed", seeds(60))
def test_no_paste_gives_a_traceback(seed, tmp_path):
    random = Random(seed)
    texts = [*random.sample(RECORDED, 3), *random.sample(WRITTEN, 3)]
    random.shuffle(texts)
    mail = random.choice(["", "", "Content-Type: text/html\n\n", "Content-Transfer-Encoding: base64\n\n"])
    text = mail + random.choice(["\n", "\n\n"]).join(damaged_output(text, random) for text in texts)
    (tmp_path / "paste.txt").write_bytes(text.encode(errors="replace"))
    told = show_everything(read(tmp_path / "paste.txt"))
    assert not any("unexpected error" in (host["error"] or "") for host in told["hosts"])
