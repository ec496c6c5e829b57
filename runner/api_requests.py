"""The HTTP request that an `api` tool's declaration describes."""

import json
import re
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from uuid import uuid5

from brains import ConnectorSpec, ParameterSpec
from brains.arguments import path_segment
from brains.conversion import as_text
from brains.tools import PATH_PLACEHOLDER, ApiCall
from core.addresses import check_syntax
from core.encryption import decrypt
from core.errors import Invalid
from core.outbound import Call
from runner.parameters import variable
from runner.session import Session


def request_for(
    session: Session, call_id: str, api: ApiCall, values: list[tuple[ParameterSpec, Any]]
) -> Call:
    connector = session.definition.connectors[api.connector] if api.connector else None
    headers = {"idempotency-key": str(uuid5(session.run.id, call_id))}
    if connector:
        headers |= _authentication(session, connector)
    headers |= {p.header.lower(): as_text(value) for p, value in values if p.header}
    payload = {parameter.key: value for parameter, value in values if not parameter.header}

    address = _address(session, api, connector)
    check_syntax(address)
    url = urlsplit(address)
    url = url._replace(path=_fill_path(url.path, payload))
    body = b""
    if api.method == "GET":
        query = urlencode({key: as_text(value) for key, value in payload.items()})
        url = url._replace(query="&".join(filter(None, [url.query, query])))
    else:
        body = json.dumps(payload).encode()
        headers.setdefault("content-type", "application/json")
    return Call(api.method, url.geturl(), {k.title(): v for k, v in headers.items()}, body)


def _address(session: Session, api: ApiCall, connector: ConnectorSpec | None) -> str:
    if connector is None or re.match(r"https?://", api.path, re.IGNORECASE):
        return api.path
    base = connector.url or variable(session, connector.url_env).strip()
    return f"{base.rstrip('/')}/{api.path.lstrip('/')}" if api.path else base


def _authentication(session: Session, connector: ConnectorSpec) -> dict[str, str]:
    if connector.auth_type == "api-key":
        key = variable(session, connector.api_key_variable)
        if connector.api_key_header:
            return {connector.api_key_header.lower(): key}
        return {"authorization": f"Bearer {key}"}
    if connector.auth_type == "caller-jwt":
        if not session.run.execution.encrypted_caller_jwt:
            raise Invalid(
                f"The connector {connector.name} forwards the caller's token, and this run has "
                "none. Pass caller_jwt when starting the run."
            )
        return {"authorization": f"Bearer {decrypt(session.run.execution.encrypted_caller_jwt)}"}
    return {}


def _fill_path(path: str, payload: dict[str, Any]) -> str:
    """Move each value that the path names, as in `/orders/{id}`, from the payload into it."""
    for name in dict.fromkeys(PATH_PLACEHOLDER.findall(path)):
        value = path_segment(payload.pop(name, ""), field=name)
        path = path.replace(f"{{{name}}}", quote(value, safe=""))
    return path
