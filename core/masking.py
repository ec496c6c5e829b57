"""Hide what looks like a secret in text that people will read or that leaves the server.

This is a net under other people's mistakes, so it goes by shape. No pattern backtracks without
a bound, so the cost is linear in the text.
"""

import re

MASK = "[masked]"

_NAMES = r"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret)[ _-]?key)"
_NAME_HINTS = ("pass", "secret", "token", "key")


def _token(shape: str) -> str:
    return rf"(?P<label>)(?<![\w-]){shape}"


# Each pattern is tried only on text that has one of its hints, which is far quicker to rule out.
# Its group `label` is kept, to tell the reader what was hidden.
_RULES = (
    (
        ("private key",),
        r"(?s)(?P<label>)-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)",
    ),
    (("sk-", "xai-"), _token(r"(?:sk|xai)-(?=[\w-]{0,80}[A-Z\d])[\w-]{16,}+")),  # model providers
    (("k_live", "k_test", "whsec_"), _token(r"(?:[sr]k_(?:live|test)|whsec)_[\w+/=]{10,}+")),
    (("_",), _token(r"(?:gh[pousr]|github_pat|hf|npm|sb[kpi])_[\w-]{20,}+")),  # the last is ours
    (("glpat-", "xox", "xapp-"), _token(r"(?:glpat|xox[a-z]|xapp)-[\w-]{10,}+")),  # GitLab, Slack
    (("akia", "asia", "aiza"), _token(r"(?:A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{30,}+)")),  # AWS, Google
    (("eyj",), _token(r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+")),  # JSON web tokens
    (("://",), r"(?P<label>://[^\s:/@]{0,200}+:)[^\s/@]{1,200}+(?=@)"),
    (("hooks",), r"(?P<label>hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]++"),
    (("bearer ",), r"(?P<label>\b[Bb]earer )(?=[a-zA-Z._~+/-]{0,80}\d|\S{24})[\w.~+/=-]{8,}+"),
    (("basic ",), r"(?i)(?P<label>authorization[\"']?: ?[\"']?basic )[\w+/=]++"),
    (_NAME_HINTS, rf"(?P<label>{_NAMES}[\"']? ?[:=] ?([\"']))[^\"'\n]{{4,500}}+(?=\2)"),
    # After a colon, a short plain word is prose: "token: expired".
    (
        _NAME_HINTS,
        rf"(?P<label>{_NAMES}(?: ?= ?|: ?(?![A-Z]?[a-z]{{1,12}}[.,;]?(?:\s|$))))[^\s\"'&,;]{{4,}}+",
    ),
)


def mask_secrets(text: str) -> str:
    """The text with each likely secret replaced by a visible mark."""
    lowered = text.lower()
    for hints, pattern in _RULES:
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, rf"\g<label>{MASK}", text)
    return text
