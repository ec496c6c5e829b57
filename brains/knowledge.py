"""What a brain knows: skills in skill books, and entries in blueprints."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from brains.fields import Code, Derived, Lower, Name, Names, Paths, Spec, Text, Version

CATEGORY_SPAN = 100


class SkillCategory(Spec):
    name: Name
    description: Text = ""
    index: int = Field(ge=0, le=1_000_000)
    skills: Paths = ()


class SkillBookSpec(Spec):
    name: Name
    code: Code
    prefix: Code
    description: Text = ""
    version: Version = 1
    categories: tuple[SkillCategory, ...] = ()

    path: Annotated[str, Derived] = ""

    @model_validator(mode="before")
    @classmethod
    def _number_categories(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("categories"), list):
            return data
        numbered = [
            {"index": place * CATEGORY_SPAN, **category} if isinstance(category, dict) else category
            for place, category in enumerate(data["categories"], start=1)
        ]
        return {**data, "categories": numbered}


class SkillSpec(Spec):
    name: Name
    code: Code
    description: Text = ""
    version: Version = 1
    tools: Names = ()

    book: Annotated[str, Derived] = ""
    category: Annotated[str, Derived] = ""
    path: Annotated[str, Derived] = ""
    body: Annotated[str, Derived] = ""


class BlueprintScope(Spec):
    type: Annotated[Literal["brain", "entity", "unitofwork"], Lower] = "brain"
    code: Text = ""


def _expand_scope(value: Any) -> Any:
    """`entity:client` is short for `{type: entity, code: client}`."""
    if isinstance(value, str):
        kind, _, code = value.partition(":")
        return {"type": kind, "code": code}
    return value


class BlueprintCategory(Spec):
    name: Name
    description: Text = ""
    index: int | None = None


class BlueprintSpec(Spec):
    name: Name
    description: Text = ""
    version: Version = 1
    scope: Annotated[BlueprintScope, BeforeValidator(_expand_scope)] = Field(
        default_factory=BlueprintScope
    )
    categories: tuple[BlueprintCategory, ...] = ()

    code: Annotated[str, Derived] = ""
    path: Annotated[str, Derived] = ""

    @property
    def is_brain_scoped(self) -> bool:
        return self.scope.type == "brain"

    def category(self, name: str) -> BlueprintCategory | None:
        return next((c for c in self.categories if same_words(c.name, name)), None)


class BlueprintEntrySpec(Spec):
    name: Name
    category: Name
    description: Text = ""
    version: Version = 1

    blueprint: Annotated[str, Derived] = ""
    path: Annotated[str, Derived] = ""
    body: Annotated[str, Derived] = ""


def same_words(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()
