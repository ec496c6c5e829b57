"""Putting a paused graph's questions to people, and turning their decisions into answers."""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.types import Interrupt, StateSnapshot

from signalbox.adapters.langgraph.breakpoints import read_stop
from signalbox.adapters.langgraph.forms import Form, Incomplete
from signalbox.adapters.langgraph.interrupts import Pause, read_pause
from signalbox.adapters.langgraph.outcomes import Outcomes
from signalbox.adapters.langgraph.questions import Question, Review, paragraphs, quoted
from signalbox.adapters.langgraph.tools import Contents
from signalbox.adapters.tracing import run_id_for
from signalbox.approvals import Routing, ask
from signalbox.decisions import Decision, Denied, Status
from signalbox.errors import Altered
from signalbox.exchange import Document, Exchange
from signalbox.outcomes import report_failure, report_unused

# LangGraph's recursion limit starts afresh on each resume, so it would never end such a loop.
MOST_UNATTENDED_REFUSALS = 25
NO_WAY_TO_REFUSE = "If this is rejected, the run stops here."
NOT_APPROVABLE = Decision(status=Status.REJECTED, decided_by="The agent's configuration")


class Answering:
    def __init__(self, contents: Contents, routing: Routing, outcomes: Outcomes) -> None:
        self.contents = contents
        self._shared = {"run_id": run_id_for(uuid.uuid4().hex), **routing}
        self._outcomes = outcomes
        self._times_asked: Counter[str] = Counter()
        self._unattended_refusals = 0
        self._forms: list[Decision] = []
        self._complaint = ""

    def answer(self, interrupts: Sequence[Interrupt]) -> Exchange[Document]:
        callers = {each.id: self._outcomes.caller_of(each.id) for each in interrupts}
        pauses = {
            each.id: read_pause(
                each, self.contents, in_tool=getattr(callers[each.id], "name", None)
            )
            for each in interrupts
        }
        answers, approved = yield from self._resolve(pauses)
        for id in approved:
            if caller := callers[id]:
                self._outcomes.allow(caller)
        return {id: pause.combine(answers[id]) for id, pause in pauses.items()}

    def pass_stops(self, stops: Mapping[str, StateSnapshot]) -> Exchange[None]:
        """Returns only if all are approved."""
        yield from self._resolve({id: read_stop(each, self.contents) for id, each in stops.items()})

    def note_refused(self, error: Exception) -> Exchange[None]:
        """The graph has refused an answer. If no person wrote it, asking again would not help."""
        if not any(self._forms):
            raise (Denied(self._forms[0]) if self._forms else error) from error
        self._complaint = str(error)
        if len(self._forms) == 1:
            yield from report_failure(self._forms[0], error)

    def _resolve(self, pauses: Mapping[str, Pause]) -> Exchange[tuple[dict[str, Any], set[str]]]:
        """Each pause's answers, and the ids of those in which something was approved."""
        asked = [
            (id, f"langgraph:{id}:{position}", question)
            for id, pause in pauses.items()
            for position, question in enumerate(pause.questions)
        ]
        decisions = yield from self._decide([(key, question) for _, key, question in asked])
        self._forms = []
        answers: dict[str, Any] = {id: [] for id in pauses}
        approved, granted = set(), []
        try:
            for (id, key, question), first in zip(asked, decisions, strict=True):
                answer, decision = yield from self._answer(key, question, first)
                answers[id].append(answer)
                if decision is not None:
                    approved.add(id)
                    granted.append(decision)
        except (Denied, Altered):
            unused = [*granted, *decisions[sum(map(len, answers.values())) + 1 :]]
            yield from report_unused(unused, "It did not run: another refusal stopped the run.")
            raise
        return answers, approved

    def _answer(
        self, key: str, question: Question, decision: Decision
    ) -> Exchange[tuple[Any, Decision | None]]:
        """The answer, with the approval that it carries, if it does."""
        stop: Exception = Denied(decision)
        if decision:
            try:
                answer = question.accept(decision)
            except Incomplete as error:
                yield from report_failure(decision, error)
                self._complaint = str(error)
                [again] = yield from self._decide([(key, question)])
                return (yield from self._answer(key, question, again))
            except Altered as error:
                yield from report_failure(decision, error)
                stop = error
            else:
                self._remember(question, decision)
                return answer, decision
        if not question.can_refuse:
            raise stop
        if not decision:
            self._remember(question, decision)
        return question.refuse(decision, str(stop)), None

    def _remember(self, question: Question, decision: Decision) -> None:
        if isinstance(question, Form):
            self._forms.append(decision)
        elif isinstance(question, Review) and question.input is not None:
            self._outcomes.expect(question, decision)

    def _decide(self, questions: Sequence[tuple[str, Question]]) -> Exchange[list[Decision]]:
        requests = [self._request(key, each) for key, each in questions if each.card]
        decisions = yield from ask(requests)
        self._stop_if_going_round(decisions)
        made = iter(decisions)
        return [next(made) if each.card else NOT_APPROVABLE for _, each in questions]

    def _request(self, key: str, question: Question) -> Document:
        # An interrupt keeps its id when its node is replayed, so a restart finds the same card.
        request = {**self._shared, **(question.card or {}), "key": key}
        notes = [] if question.can_refuse else [NO_WAY_TO_REFUSE]
        if earlier := self._times_asked[key]:
            request["key"] = f"{key}:{earlier}"
            if isinstance(question, Form) and self._complaint:
                notes += ["The last answer could not be used:", quoted(self._complaint)]
        self._times_asked[key] += 1
        if notes:
            request["body"] = paragraphs(str(request.get("body", "")), *notes)
        return request

    def _stop_if_going_round(self, decisions: Sequence[Decision]) -> None:
        if not decisions:
            return
        unattended = [d for d in decisions if d.repeated or d.status == Status.UNAVAILABLE]
        if len(unattended) < len(decisions):
            self._unattended_refusals = 0
            return
        self._unattended_refusals += 1
        if self._unattended_refusals > MOST_UNATTENDED_REFUSALS:
            raise Denied(unattended[0])
