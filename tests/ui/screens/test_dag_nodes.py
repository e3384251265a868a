from tests.dags import end, failed_node, good_node, history, start
from tests.helpers import engine_of
from tests.ui.screen import console


async def test_failed_nodes_come_first_and_lead_to_their_jobs():
    good = "".join(good_node(f"step{n}", n) for n in range(5, 105))
    log = start() + good + failed_node("align", 4) + end(["align"], done=101, total=105)
    async with console(engine_of({"ap1/flow.dag.dagman.out": log, "answers": [history()]}), (80, 24)) as ui:
        await ui.press("A", "/", *"dagman", "enter", "enter")
        assert ui.shows("Nodes: 1 failed, 3 never ran, 101 done")
        assert "align" in ui.cursor_line() and "3 tries, job 4.0 on ep2" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("node align of job")
        await ui.press("escape")
        assert "align" in ui.cursor_line()
