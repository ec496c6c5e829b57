"""An interrupt with a `response_schema`: the answer must have that shape.

The decision supplies a verdict and a note, where the schema has a place for them. Whatever else
it asks for, the person fills in on the card.
"""

from typing import Any

from signalbox.adapters.langgraph.questions import Question, paragraphs, quoted
from signalbox.decisions import Decision
from signalbox.exchange import Document

YES = {"accept", "accepted", "allow", "approve", "approved", "confirm", "confirmed", "ok", "yes"}
NO = {"cancel", "decline", "declined", "denied", "deny", "no", "reject", "rejected"}
NOTES = {"comment", "feedback", "message", "note", "notes", "reason"}
EMPTY = {"array": [], "boolean": False, "integer": 0, "number": 0, "object": {}, "string": ""}
WHOLE = "answer"


class Incomplete(Exception):
    """The form was approved with something left blank."""


class Form(Question):
    def __init__(self, card: Document, schema: Document) -> None:
        self._definitions = schema.get("$defs", {})
        schema = self._resolved(schema)
        self._is_object = bool(schema.get("properties"))
        properties = schema["properties"] if self._is_object else {WHOLE: schema}
        self._required = schema.get("required", []) if self._is_object else [WHOLE]
        fields = {name: self._resolved(each) for name, each in properties.items()}
        verdicts = {name: _verdicts(name, each) for name, each in fields.items()}
        self._verdicts = {name: words for name, words in verdicts.items() if words}
        self._notes = [name for name, each in fields.items() if _is_note(name, each)]
        self._asked = {
            name: each
            for name, each in fields.items()
            if name not in self._verdicts and name not in self._notes
        }
        self.can_refuse = bool(self._verdicts)
        self.card = self._card(card)

    def accept(self, decision: Decision) -> Any:
        given = {name: decision.arguments.get(name) for name in self._asked}
        blank = [name for name, value in given.items() if value is None]
        if missing := [
            n for n in blank if n in self._required and not _has("null", self._asked[n])
        ]:
            raise Incomplete(f"Give a value for {', '.join(missing)}.")
        filled = {n: value for n, value in given.items() if n not in blank or n in self._required}
        return self._answer(filled, verdict=True, note=decision.reason)

    def refuse(self, decision: Decision, message: str) -> Any:
        required = {name: each for name, each in self._asked.items() if name in self._required}
        filler = {name: _least(each) for name, each in required.items()}
        return self._answer(filler, verdict=False, note=message)

    def _answer(self, values: Document, *, verdict: bool, note: str) -> Any:
        values |= {name: words[verdict] for name, words in self._verdicts.items()}
        values |= {name: note for name in self._notes if note or name in self._required}
        return values if self._is_object else values[WHOLE]

    def _card(self, card: Document) -> Document:
        if not self._asked and self._verdicts:
            return card | {"editable": False}
        about = card.get("arguments", {})
        body = paragraphs(card.get("body"), quoted(about) if about else None)
        if not self._asked:
            return {"type": "QUESTION", "title": card["title"], "body": body}
        blanks = {name: about.get(name, each.get("default")) for name, each in self._asked.items()}
        properties = {
            name: each if name in self._required else {"anyOf": [each, {"type": "null"}]}
            for name, each in self._asked.items()
        }
        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
            "$defs": self._definitions,
        }
        return card | {"body": body, "arguments": blanks, "schema": schema, "editable": True}

    def _resolved(self, schema: Any) -> Document:
        if not isinstance(schema, dict):
            return {}
        own = {key: value for key, value in schema.items() if key not in ("$ref", "$defs")}
        target: Document = self._definitions.get(schema.get("$ref", "").split("/")[-1], {})
        return target | own


def _verdicts(name: str, schema: Document) -> dict[bool, Any]:
    """How this field says yes and no, if that is what it is for."""
    if _has("boolean", schema) and name.lower().removeprefix("is_") in {*YES, WHOLE, "approval"}:
        return {True: True, False: False}
    choices = [each for each in schema.get("enum", []) if isinstance(each, str)]
    yes, no = ([each for each in choices if each.lower() in words] for words in (YES, NO))
    return {True: yes[0], False: no[0]} if yes and no else {}


def _is_note(name: str, schema: Document) -> bool:
    is_free_text = _has("string", schema) and not schema.keys() & {"enum", "const", "format"}
    return is_free_text and name.lower() in {*NOTES, WHOLE}


def _has(kind: str, schema: Document) -> bool:
    return any(each.get("type") == kind for each in (schema, *schema.get("anyOf", [])))


def _least(schema: Document) -> Any:
    """Something to put in a required field of a refusal."""
    if choices := schema.get("enum"):
        return choices[0]
    return schema.get("const", schema.get("minimum", EMPTY.get(str(schema.get("type")))))
