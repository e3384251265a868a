import re
from collections import Counter
from pathlib import Path

import condortui

SOURCES = sorted(Path(condortui.__file__).parent.rglob("*.py"))


def test_no_folder_has_over_20_files():
    sizes = Counter(path.parent for path in SOURCES)
    assert len(sizes) > 10
    assert {folder.name: size for folder, size in sizes.items() if size > 20} == {}


def test_no_two_public_classes_share_a_name():
    names = Counter(name for path in SOURCES for name in re.findall(r"^class ([A-Z]\w*)", path.read_text(), re.M))
    assert "Finding" in names
    assert [name for name, count in names.items() if count > 1] == []
