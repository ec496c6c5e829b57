"""Settings for the HTTP APIs and their OpenAPI document."""

REST_FRAMEWORK = {
    # Each API names the class that finds its actor, and each operation checks what it may do.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "api.encoding.AlwaysAnswer",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PARSER_CLASSES": ["api.encoding.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["api.encoding.JsonRenderer"],
    "DEFAULT_SCHEMA_CLASS": "api.openapi.Schema",
    "DATETIME_FORMAT": None,  # Left to the renderer, which is far faster at it.
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Signalbox",
    "VERSION": "1",
    "DESCRIPTION": "Programs use a brain key. Paths under /api/v1 take a personal token. "
    "A key without the read scope is told only the id, reference, status, grade and time of a run "
    "or an entry.",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": [],
    "POSTPROCESSING_HOOKS": ["api.openapi.tighten"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "APPEND_COMPONENTS": {
        "schemas": {
            "Error": {
                "type": "object",
                "properties": {"error": {"type": "string"}},
                "required": ["error"],
            }
        },
        "securitySchemes": {
            "brainKey": {"type": "http", "scheme": "bearer"},
            "personalToken": {"type": "http", "scheme": "bearer"},
        },
    },
}
