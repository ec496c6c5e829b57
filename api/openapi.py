"""How each view is described in the OpenAPI document."""

from typing import Any, cast

from drf_spectacular.openapi import AutoSchema

from api.bodies import Body
from api.views import ApiView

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
    """Adds what every operation shares: its bearer secret and its refusals."""

    def get_auth(self) -> list[Any]:
        return [{cast(ApiView, self.view).security_scheme: []}]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation: Any = super().get_operation(*args, **kwargs)
        for status, meaning in _REFUSALS.items() if operation else ():
            operation["responses"].setdefault(status, {"description": meaning, "content": _ERROR})
        return operation

    def _map_serializer_field(self, *args: Any, **kwargs: Any) -> Any:
        schema = super()._map_serializer_field(*args, **kwargs)  # type: ignore[no-untyped-call]
        # "Anything, or null" as a `oneOf` would refuse null, which matches both.
        if schema and {} in schema.get("oneOf", ()):
            del schema["oneOf"]
        return schema

    def _map_serializer(self, serializer: Any, direction: Any, *args: Any, **kwargs: Any) -> Any:
        schema = super()._map_serializer(serializer, direction, *args, **kwargs)  # type: ignore[no-untyped-call]
        return schema | {"additionalProperties": False} if isinstance(serializer, Body) else schema
