"""Trying calls against one world, undoing each, and noting whatever was not as declared."""

from dataclasses import dataclass

from django.db import connection, transaction

from tests.access.doors import Answer
from tests.access.rules import OWN, VIEWERS
from tests.access.world import PRIVATE, SCOPES, SEALED, Who

SIBLINGS = {Who.SIBLING_KEY, Who.SIBLING_RUN}
RIVALS = {Who.RIVAL, Who.RIVAL_KEY}
KEYS = {Who.KEY, Who.APPROVING_KEY, Who.SIBLING_KEY, Who.RIVAL_KEY, *SCOPES}
IN_RUNS = {Who.RUN, Who.SIBLING_RUN}
PEOPLE = VIEWERS | {Who.RIVAL}
OVER_HTTP = [who for who in Who if who not in IN_RUNS]

_NOT_RECORDS = ("django_session", "console_rate_limits")


@dataclass
class Outcome(Answer):
    # The rows that it added, changed or removed.
    changes: set


class Walker:
    def __init__(self, world):
        self.world, self.faults, self.private_answers = world, [], 0
        self._tables = sorted(set(connection.introspection.django_table_names()) - {*_NOT_RECORDS})
        self._before = {table: _rows_of(table) for table in self._tables}

    def attempt(self, door, who, method, target, body):
        written = set()

        def watch(execute, sql, *rest):
            if not sql.lstrip().upper().startswith(("SELECT", "SAVEPOINT", "RELEASE")):
                written.update(table for table in self._tables if table in sql)
            return execute(sql, *rest)

        with transaction.atomic():
            with connection.execute_wrapper(watch):
                answer = door(self.world.callers[who], method, target, body)
            changes = set().union(*(self._before[table] ^ _rows_of(table) for table in written))
            transaction.set_rollback(True)
        outcome = Outcome(answer.status, answer.text, changes)
        self._look_for_leaks(who, f"{method} {target} {body}", outcome)
        return outcome

    def walk(self, door, rule, *, callers, admitted):
        """`admitted` have the kind of secret that the door takes."""
        names = self.world.names
        for who in callers:
            outcome = self.attempt(
                door, who, rule.method, rule.target(names), rule.arguments(names)
            )
            expected = _expected(door, rule, who, admitted)
            self.check(f"{rule.call} {rule.body} as {who}", outcome, expected, rule.only_reads)
            if who in SCOPES and outcome.status == 403 and rule.allowed & SCOPES.keys():
                self.require(" scope" in outcome.text, rule.call, "names no scope", outcome)

    def check(self, what, outcome, expected, only_reads=True):
        """`expected` is a refusal's status, OWN, or None if it is allowed."""
        if expected not in (None, OWN):
            self.require(outcome.status == expected, what, f"should get {expected}", outcome)
        else:
            self.require(outcome.status < 400, what, "should succeed", outcome)
        if only_reads or expected not in (None, OWN):
            self.require(not outcome.changes, what, f"changed {outcome.changes}", outcome)
        elif expected is None:
            self.require(outcome.changes, what, "did nothing", outcome)

    def require(self, holds, what, otherwise, outcome):
        if not holds:
            self.faults.append(
                f"{what[:120]} {otherwise[:200]}: {outcome.status} {outcome.text[-160:]!r}"
            )

    def _look_for_leaks(self, who, call, outcome):
        names, what = self.world.names, f"{call} as {who}"
        self.private_answers += PRIVATE in outcome.text
        hidden = [SEALED, *(each.secret for each in self.world.callers.values() if each.secret)]
        if who in SIBLINGS | RIVALS | {Who.DEACTIVATED, Who.NOBODY} or outcome.status == 401:
            ours = [names["brain_id"], *([] if who in SIBLINGS else [names["organisation_id"]])]
            hidden += [PRIVATE, *(set(names.values()) - {names["organisation_id"]})]
            hidden += [] if who in SIBLINGS else ["member@acme.example"]
            touched = [row for row in outcome.changes for key in ours if _plain(key) in _plain(row)]
            self.require(not touched, what, f"changed {touched}", outcome)
        if who in SCOPES and "read" not in SCOPES[who]:
            hidden += [PRIVATE, "WF-SORT", "@acme.example"]
        for text in hidden:
            self.require(text in call or text not in outcome.text, what, f"saw {text}", outcome)


def _expected(door, rule, who, admitted):
    if who not in admitted:
        # A session outlives a membership, and a token does not.
        return 403 if who == Who.DEACTIVATED and door.__name__ == "console" else 401
    if who in rule.if_theirs:
        return 404
    if who not in SIBLINGS | RIVALS:
        return None if who in rule.allowed else rule.others
    return 403 if who in KEYS and rule.allowed == {Who.RUN} else rule.elsewhere


def _rows_of(table):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT * FROM "{table}"')
        return {f"{table} {row}" for row in cursor.fetchall()}


def _plain(text):
    """SQLite stores an id without its hyphens."""
    return text.replace("-", "")
