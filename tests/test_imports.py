"""No module of condortui imports itself by way of others, even inside a function or under TYPE_CHECKING."""

from graphlib import CycleError, TopologicalSorter

import grimp


def a_cycle_in(package):
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        _, cycle = error.args
        return cycle
    return None


def test_there_is_no_import_cycle():
    assert a_cycle_in("condortui") is None


def test_a_hidden_cycle_is_found(tmp_path, monkeypatch):
    package = tmp_path / "tangled"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "one.py").write_text("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import tangled.two\n")
    (package / "two.py").write_text("def later():\n    import tangled.one\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(a_cycle_in("tangled")) == {"tangled.one", "tangled.two"}
