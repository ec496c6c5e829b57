"""Hide what looks like a secret in text that people will read or that leaves the server.

This is a net under other people's mistakes, so it goes by shape. Every pattern starts at a
boundary and never backtracks over what it has read: the cost is linear in the text.
"""

import re

MASK = "[masked]"

_BOUNDARY = r"(?<![\w-])"
_TOKEN_SHAPES = (
    r"(?:sk|xai)-(?=[\w-]{0,80}[A-Z\d])[\w-]{16,}+",  # OpenAI, Anthropic, xAI
    r"(?:[sr]k_(?:live|test)|whsec)_[\w+/=]{10,}+",  # Stripe, signed webhooks
    r"(?:gh[pousr]|github_pat|hf|npm)_\w{20,}+",
    r"glpat-[\w-]{20,}+",
    r"x(?:ox[a-z]|app)-[\w-]{10,}+",  # Slack
    r"A[KS]IA[A-Z\d]{16}\b",  # AWS
    r"AIza[\w-]{30,}+",  # Google
    r"sb[a-z]_[\w-]{20,}+",  # our own keys and tokens
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",  # JSON web tokens
)
_SECRET_NAMES = r"pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret)[ _-]?key"

# In each pattern, the group `kept` is the label that tells the reader what was hidden.
_PATTERNS = (
    re.compile(
        r"(?P<kept>)-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)",
        re.DOTALL,
    ),
    re.compile(rf"(?P<kept>){_BOUNDARY}(?:{'|'.join(_TOKEN_SHAPES)})"),
    re.compile(r"(?P<kept>://[^\s:/@]{0,200}+:)[^\s/@]{1,200}+(?=@)"),
    re.compile(
        r"(?P<kept>hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]++",
    ),
    re.compile(r"(?P<kept>\b[Bb]earer )(?=[a-zA-Z._~+/-]{0,80}\d|\S{24})[\w.~+/=-]{8,}+"),
    re.compile(r"(?P<kept>authorization[\"']?: ?[\"']?basic )[\w+/=]++", re.IGNORECASE),
    re.compile(
        rf"(?P<kept>(?:{_SECRET_NAMES})[\"']? ?[:=] ?([\"']))[^\"'\n]{{4,500}}+(?=\2)",
        re.IGNORECASE,
    ),
    # After a colon, a short plain word is prose: "token: expired".
    re.compile(
        rf"(?P<kept>(?:{_SECRET_NAMES})(?: ?= ?|: ?(?![a-z]{{1,12}}[.,;]?(?:\s|$))))"
        r"[^\s\"'&,;]{4,}+",
        re.IGNORECASE,
    ),
)


def mask_secrets(text: str) -> str:
    """The text with each likely secret replaced by a visible mark."""
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<kept>{MASK}", text)
    return text
