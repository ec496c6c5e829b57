"""Tool groups, tool declarations and connectors."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from brains.fields import Code, Derived, Lower, Name, Names, Paths, Spec, Text, Upper, Version

EXECUTION_BLOCKS = ("api", "system", "workflow", "native", "mcp")
ParameterType = Literal["string", "int", "decimal", "boolean", "date", "datetime", "json"]
TYPE_SPELLINGS = {"integer": "int", "number": "decimal", "float": "decimal", "bool": "boolean"}
PATH_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
# Those of `accounts`, whose models a brain must load without. A test keeps the two in step.
ROLES = ("VIEWER", "MEMBER", "MANAGER", "ADMIN", "OWNER")


def _check_tool_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", name):
        raise ValueError(
            f"Model providers refuse the name '{name}'. Use only letters, digits, '_' and '-'."
        )
    return name


def _check_header(name: str) -> str:
    if name and not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", name):
        raise ValueError(f"'{name}' is not a header name. Write one such as X-Api-Key.")
    return name


def _is_address(text: str) -> bool:
    return bool(re.match(r"https?://[^/\s]", text, re.IGNORECASE))


Header = Annotated[Text, AfterValidator(_check_header)]


def parameter_type(written: Any) -> str | None:
    name = str(written).strip().lower()
    return name if name in get_args(ParameterType) else TYPE_SPELLINGS.get(name)


class ParameterSpec(Spec):
    name: Name
    param: Text = Field(
        "", validation_alias=AliasChoices("param", "api-param", "targetKey", "path")
    )
    description: Text = ""
    type: Annotated[ParameterType, BeforeValidator(lambda t: parameter_type(t) or "string")] = (
        "string"
    )
    required: bool = False
    value: str | None = Field(None, validation_alias=AliasChoices("value", "api-value", "apiValue"))
    secret: Text = ""
    header: Header = ""
    input: Text = ""
    entity: Text = ""
    unitofwork: Text = ""

    @property
    def key(self) -> str:
        """The name under which the value reaches whatever the tool calls."""
        return self.param or self.name

    @property
    def destination(self) -> tuple[str, str]:
        """Where the value goes in a request."""
        return ("header", self.header.lower()) if self.header else ("field", self.key)

    @property
    def is_exposed(self) -> bool:
        """Whether the model sees and supplies this parameter."""
        bindings = (self.secret, self.header, self.input, self.entity, self.unitofwork)
        return self.value is None and not any(bindings)


class ApiCall(Spec):
    method: Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], Upper] = "POST"
    path: Text = ""
    connector: Text = ""
    # These belong to the tool, but are easily written here.
    requires_approval: bool = False
    approver_role: Any = None
    idempotent: bool = False


class SystemCall(Spec):
    tool: Name


class WorkflowCall(Spec):
    code: Code


class NativeCall(Spec):
    type: Annotated[Literal["web_search", "web_fetch"], Lower]


class ToolSpec(Spec):
    name: Annotated[Text, AfterValidator(_check_tool_name)]
    description: Annotated[Text, Field(min_length=1)]
    version: Version = 1
    api: ApiCall | None = None
    system: SystemCall | None = None
    workflow: WorkflowCall | None = None
    native: NativeCall | None = None
    mcp: dict[str, Any] | None = None
    connector: Text = ""
    parameters: tuple[ParameterSpec, ...] = ()
    requires_approval: bool = False
    approver_role: Annotated[Text, BeforeValidator(str)] = ""
    # Some brains put those two in here, where they must count just the same.
    audit: dict[str, Any] = {}
    roles: Names = ()
    idempotent: bool = False
    response_markdown: str = ""
    error_markdown: str = Field("", validation_alias=AliasChoices("error-markdown", "on-error"))

    path: Annotated[str, Derived] = ""

    @property
    def deciding_role(self) -> str:
        """The lowest role that may decide a call. A name that is not ours leaves it to owners."""
        named = self.approver_role.upper()
        return named if named in (*ROLES, "") else "OWNER"

    @model_validator(mode="before")
    @classmethod
    def _move_connector_into_api(cls, data: Any) -> Any:
        if isinstance(data, dict) and "connector" in data and isinstance(data.get("api"), dict):
            return {**data, "api": {"connector": data["connector"], **data["api"]}}
        return data

    @model_validator(mode="before")
    @classmethod
    def _lift_settings_from_blocks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        blocks = [block for name in ("audit", "api") if isinstance(block := data.get(name), dict)]
        keys = ("requires-approval", "approver-role", "idempotent")
        return {key: block[key] for block in blocks for key in keys if key in block} | data

    @model_validator(mode="after")
    def _check_execution(self) -> Self:
        blocks = [block for block in EXECUTION_BLOCKS if getattr(self, block) is not None]
        if len(blocks) != 1:
            raise ValueError(
                f"The tool has {' and '.join(blocks) or 'nothing'} to run. "
                f"Give it exactly one of {', '.join(EXECUTION_BLOCKS)}."
            )
        if self.api and not self.api.connector and not _is_address(self.api.path):
            raise ValueError("'api.path' is not an address. Write it in full, or name a connector.")
        if self.native and self.requires_approval:
            raise ValueError(
                "The provider runs a native tool, so it cannot wait for approval. "
                "Remove 'requires-approval'."
            )
        names = [parameter.name for parameter in self.parameters]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"Two parameters are named '{repeated}'. Rename one.")
        return self


class ToolGroupSpec(Spec):
    name: Name
    description: Text = ""
    version: Version = 1
    tools: Paths = ()

    path: Annotated[str, Derived] = ""


class ConnectorParameter(Spec):
    name: Name
    description: Text = ""
    secret: Text = ""


class RequestDefault(ParameterSpec):
    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.value is None and not (self.secret or self.input):
            raise ValueError(f"'{self.name}' has nothing to send. Give it a 'value' or a 'secret'.")
        return self


class ConnectorSpec(Spec):
    name: Name
    description: Text = ""
    url: Text = ""
    url_env: Text = ""
    auth_type: Annotated[Literal["none", "api-key", "oauth2", "caller-jwt"], Lower]
    api_key_header: Header = ""
    type: Annotated[str, Lower] = ""
    scope: Annotated[str, Lower] = "brain"
    parameters: tuple[ConnectorParameter, ...] = ()
    request_defaults: tuple[RequestDefault, ...] = ()

    path: Annotated[str, Derived] = ""

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("A connector has one address. Set either 'url' or 'url-env'.")
        if self.url and not _is_address(self.url):
            raise ValueError(f"'{self.url}' is not an address. Start it with https://.")
        return self

    @property
    def api_key_variable(self) -> str:
        """The brain variable that holds the key of an `api-key` connector."""
        for parameter in self.parameters:
            if parameter.secret and parameter.name.lower() in ("api-key", "api_key"):
                return parameter.secret
        return f"CONNECTOR_{re.sub(r'[^A-Z0-9]', '_', self.name.upper())}_CLIENT_SECRET"
