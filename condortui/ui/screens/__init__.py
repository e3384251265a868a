"""One file for each screen."""

from condortui.ui.places import AtHost, AtJob, AtJobs, AtLine, AtProblem, AtSlot, AtUser, Place
from condortui.ui.screens.base.view import View
from condortui.ui.screens.batches import BatchesView
from condortui.ui.screens.help import HelpView
from condortui.ui.screens.history import HistoryView
from condortui.ui.screens.host import HostView
from condortui.ui.screens.hosts import HostsView
from condortui.ui.screens.job import JobView
from condortui.ui.screens.jobs import JobsView
from condortui.ui.screens.map import MapView
from condortui.ui.screens.overview import Overview
from condortui.ui.screens.problem import ProblemView
from condortui.ui.screens.raw import RawView
from condortui.ui.screens.slot import SlotView
from condortui.ui.screens.trends import TrendsView
from condortui.ui.screens.use import UserView, UseView
from condortui.ui.screens.users import UsersView
from condortui.ui.state import ConsoleState

__all__ = [
    "BatchesView",
    "HelpView",
    "HistoryView",
    "HostsView",
    "JobsView",
    "MapView",
    "Overview",
    "TrendsView",
    "UseView",
    "UsersView",
    "screen_for",
]


def screen_for(place: Place, state: ConsoleState) -> View:
    match place:
        case AtProblem():
            return ProblemView(state, place)
        case AtJob():
            return JobView(state, place)
        case AtSlot():
            return SlotView(state, place)
        case AtHost():
            return HostView(state, place)
        case AtLine():
            return RawView(state, place)
        case AtJobs():
            return JobsView(state, place)
        case AtUser():
            return UserView(state, place)
