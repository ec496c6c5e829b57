"""How the OpenAPI document is inferred from the viewsets."""

import inspect
from typing import Any

from drf_spectacular.openapi import AutoSchema

from accounts.permissions import SCOPE_OF

_REFUSALS = {
    "400": "The request is not valid. The error names the field.",
    "401": "The key or token is missing, unknown or revoked.",
    "403": "The caller may not do this.",
    "404": "Nothing that the caller can see has this name.",
    "409": "It does not fit what has already happened.",
    "413": "The request is too large.",
    "415": "The body is not of a type that this call takes.",
    "429": "Too many requests.",
    "503": "The database is unavailable.",
}
_ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}


class Schema(AutoSchema):
    view: Any

    def get_auth(self) -> list[Any]:
        scopes = [SCOPE_OF[each].value for each in self.view.permissions_needed()]
        return [{each.scheme: scopes} for each in self.view.authentication_classes]

    def get_override_parameters(self) -> list[Any]:
        return list(self.view.declared_parameters())

    def get_request_serializer(self) -> Any:
        return self.view.body_serializers.get(self.view.action)

    def get_summary(self) -> str:
        return self._docstring().partition("\n\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return self._docstring().partition("\n\n")[2]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation: Any = super().get_operation(*args, **kwargs)
        for status, meaning in _REFUSALS.items() if operation else ():
            operation["responses"].setdefault(status, {"description": meaning, "content": _ERROR})
        return operation

    def _docstring(self) -> str:
        """The stock `list` and `retrieve` have none of their own."""
        view = self.view
        stock = f"Read one {view.lookup_url_kwarg}" if view.detail else f"List {view.basename}"
        return inspect.cleandoc(getattr(view, view.action).__doc__ or stock)


def tighten(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Say that a body takes no other fields, and that any JSON value includes null."""
    schemas = result["components"]["schemas"]
    for operation in (each for path in result["paths"].values() for each in path.values()):
        for body in operation.get("requestBody", {}).get("content", {}).values():
            if reference := body["schema"].get("$ref"):
                schemas[reference.rpartition("/")[2]]["additionalProperties"] = False
    for schema in schemas.values():
        schema.pop("description", None)  # A serializer's docstring is not written for callers.
        for field in schema.get("properties", {}).values():
            # "Anything, or null" as a `oneOf` would refuse null, which matches both.
            if {} in field.get("oneOf", ()):
                del field["oneOf"]
    return result
