"""What to say of a job that no slot can run, and what to change."""

from typing import assert_never

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.units import meant_in_a_smaller_unit
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.analysis import ITS_REQUIREMENTS, UNKNOWN_START, Analysis
from condortui.model.condor.expressions import references_in, with_operators
from condortui.model.words import brief, counted, listed, memory_in_words, size_in_words
from condortui.state.idle.misfits import Conflict, Lack, Misfit, NoSuchAttribute, NoSuchValue, Refusal, TooBig, Unmet

_LONGEST_CLAUSE = 150
_MOST_VALUES = 3
_REQUESTS = {"cpus": "RequestCpus", "memory": "RequestMemory", "gpus": "RequestGPUs", "disk": "RequestDisk"}
_BLANKS = {"memory": "MEGABYTES", "disk": "KILOBYTES"}
_SUBMIT_AGAIN = "Correct requirements in the submit file, remove the job and submit it again."


def misfit_clause(misfit: Misfit, refusers: str, scene: Scene, it: str = "it") -> str:
    """A clause to follow a colon. `it` is the word for the job."""
    match misfit:
        case Conflict(clauses, Unmet(last), ()):
            return f"no slot meets both {clause_in_words(' && '.join(clauses))} and {clause_in_words(last)}"
        case Conflict(clauses, lack, machines):
            hosts = listed(scene.name(scene.resolve(machine), "one host") for machine in machines)
            return f"{clause_in_words(' && '.join(clauses))} holds only on {hosts}, and {_lack(lack, it, ' there')}"
        case Refusal(clause, missing) if missing:
            return f"START on {refusers} needs {clause_in_words(clause)}, and the job has no {missing.name}"
        case Refusal(clause, undefined=str(name)):
            return f"START on {refusers} needs {clause_in_words(clause)}, and neither slot nor job has {name}"
        case Refusal(clause) if clause == UNKNOWN_START:
            return f"each slot that suits {it} refuses it, by its own START"
        case Refusal(clause) if clause.lower() == "false":
            return f"START on {refusers} is false"
        case Refusal(clause):
            return f"START on {refusers} refuses {it}: {clause_in_words(clause)} is not true"
        case _:
            return _lack(misfit, it, "")


def what_to_change(misfit: Misfit, who: Who) -> Advice:
    match misfit:
        case TooBig(largest=largest) if largest or (largest is None and misfit.resource != "gpus"):
            return _ask_for_less(misfit, who)
        case TooBig(resource):
            return Advice(f"Submit it to a pool that has them, or take request_{resource} out of the submit file.")
        case Unmet(undefined_request=str(name)):
            return Advice(
                "To see the expression, ",
                who.run_for_one_job("condor_q", "-long"),
                f". It may name an attribute that is misspelt, or that a job has only once it has run, such as "
                f"MemoryUsage. Correct request_{name.lower().removeprefix('request')}, and submit the job again.",
            )
        case NoSuchAttribute(name, None):
            return Advice(f"{_SUBMIT_AGAIN} If some hosts should have {name}, add it to their STARTD_ATTRS.")
        case Conflict(lack=TooBig() as lack) if lack.largest:
            return Advice(what_to_change(lack, who), " Otherwise one of the two requirements must go.")
        case Refusal(clause) if clause == UNKNOWN_START:
            why = who.run_for_one_job("condor_q", "-better-analyze", "-reverse", "-machine", "SLOT")
            return Advice("To see which part of START refuses, ", why, ", with a slot that should run it.")
        case Unmet(clause) if clause == ITS_REQUIREMENTS:
            return Advice("To see which part is not met, ", who.run_for_one_job("condor_q", "-better-analyze"), ".")
        case Refusal(_, missing, undefined):
            fix = f"{missing.name} may be a misspelling of {missing.nearest}. " if missing and missing.nearest else ""
            if undefined:
                fix = f"If the slots should have {undefined}, check the cron job or STARTD_ATTRS that gives it. "
            change = f"If these jobs should run there, change START on {who.hosts()} and run "
            return Advice(fix, change, RECONFIG, " there.")
        case _:
            return Advice(_SUBMIT_AGAIN)


def _ask_for_less(too_big: TooBig, who: Who) -> Advice:
    """Only the owner knows what the job needs. A whole slot would fit, and leave nothing for others."""
    resource = too_big.resource
    attribute = _REQUESTS.get(resource, f"Request{resource}")
    correct = f" Correct request_{resource} too."
    if not too_big.or_more and (meant := meant_in_a_smaller_unit(too_big)):
        return Advice(
            f"It asks for {amount(resource, too_big.asked)}. Was that meant as {amount(resource, meant)}? If so, ",
            who.run_for(who.suffering, "condor_qedit", attribute, str(meant)),
            f".{correct}",
        )
    blank = _BLANKS.get(resource, "NUMBER")
    return Advice(
        "Ask its owner what it really needs. If that fits, ",
        who.run_for(who.suffering, "condor_qedit", attribute, blank),
        f", with that number in place of {blank}.{correct}",
    )


def values_in(misfit: Misfit, analysis: Analysis) -> str:
    """Sentences with the values that a clause was judged by, where the reason does not already give them."""
    slots = analysis.suitable if isinstance(misfit, Refusal) else list(analysis.slots)
    if isinstance(misfit, Conflict):
        slots = [slot for slot in slots if slot.machine in misfit.machines]
    failing = misfit.lack if isinstance(misfit, Conflict) else misfit
    if not isinstance(failing, Refusal | Unmet) or (isinstance(failing, Unmet) and failing.undefined_request):
        return ""
    facts = []
    for scope, name in references_in(failing.clause)[:_MOST_VALUES]:
        of_job = analysis.job_values.get(name.lower())
        of_slots = {value_in_words(value) for slot in slots if (value := slot.values.get(name.lower())) is not None}
        jobs_scope = "TARGET" if isinstance(failing, Refusal) else "MY"
        if of_job is not None and scope in ("", jobs_scope):
            facts.append(f"The job's {name} is {value_in_words(of_job)}.")
        elif of_slots and scope != jobs_scope and analysis.is_complete:
            facts.append(f"The slots' {name} is {listed(sorted(of_slots))}.")
    return " ".join(facts)


def value_in_words(value: str | float | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{brief(value, 60)}"' if isinstance(value, str) else f"{value:.15g}"


def _lack(lack: Lack, it: str, there: str) -> str:
    match lack:
        case TooBig(resource, asked, largest, or_more):
            most = f"the largest slot{there} has {amount(resource, largest)}" if largest else f"no slot{there} has any"
            most = "no slot has that much free" if largest is None else most
            of_what = f" of {resource}" if resource in ("memory", "disk") else ""
            return f"{it} asks for {'at least ' if or_more else ''}{amount(resource, asked)}{of_what}; {most}"
        case NoSuchAttribute(name, nearest):
            return f"{it} needs {name}, which no slot{there} has" + (f"; the nearest is {nearest}" if nearest else "")
        case NoSuchValue(name, asked, ()):
            return f'{it} needs {name} "{brief(asked, 60)}", which no slot has'
        case NoSuchValue(name, asked, existing):
            values = listed(f'"{brief(value, 60)}"' for value in existing)
            return f'{it} needs {name} "{brief(asked, 60)}"; the nearest{there} {_are(existing)} {values}'
        case Unmet(undefined_request=str(name)):
            return f"{it} has an expression for {name} that is undefined, or an error"
        case Unmet(clause) if clause == ITS_REQUIREMENTS:
            return "no slot meets its requirements"
        case Unmet(clause):
            return f"no slot{there} meets {clause_in_words(clause)}"
        case _:
            assert_never(lack)


def amount(resource: str, number: float) -> str:
    match resource:
        case "memory":
            return memory_in_words(number)
        case "disk":
            return size_in_words(number)
        case "cpus":
            return counted(int(number), "CPU")
        case "gpus":
            return counted(int(number), "GPU")
    return f"{number:g} {resource}"


def _are(values: tuple[str, ...]) -> str:
    return "is" if len(values) == 1 else "are"


def clause_in_words(text: str) -> str:
    """HTCondor prints =?= as "is", which would read as a word of our sentence."""
    return brief(with_operators(text), _LONGEST_CLAUSE)
