from graphlib import TopologicalSorter

import grimp


def test_the_sources_and_commands_have_no_import_cycle():
    """grimp also sees imports inside functions and under TYPE_CHECKING."""
    graph = grimp.build_graph("condortui", cache_dir=None)
    modules = [module for module in graph.modules if module.startswith(("condortui.sources", "condortui.cli"))]
    imports = {module: graph.find_modules_directly_imported_by(module) for module in modules}
    order = list(TopologicalSorter(imports).static_order())  # It raises if there is a cycle.
    assert order.index("condortui.sources.ssh.fleet") < order.index("condortui.sources.plan")
