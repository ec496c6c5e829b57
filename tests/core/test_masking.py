import pytest

from core.masking import mask_secrets

NOISE = "a1B2" * 8


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"key sk-ant-api03-{NOISE}.", "key [masked]."),
        (f"ghp_{NOISE} and sbk_{NOISE}", "[masked] and [masked]"),
        ("id AKIA" + "A1B2" * 4, "id [masked]"),
        (f"Authorization: Bearer {NOISE}", "Authorization: Bearer [masked]"),
        ("postgres://app:hunter2@db/shop", "postgres://app:[masked]@db/shop"),
        ("?access_token=hunter2&page=1", "?access_token=[masked]&page=1"),
        ('{"password": "two words"}', '{"password": "[masked]"}'),
        ("DB_PASSWORD: hunter2", "DB_PASSWORD: [masked]"),
        (f"a\n-----BEGIN RSA PRIVATE KEY-----\n{NOISE}", "a\n[masked]"),
    ],
)
def test_likely_secrets_are_masked_once(text, masked):
    assert mask_secrets(text) == mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The token: expired yesterday",
        "max_tokens: 4096",
        "task-runner-for-the-2024-audit",
        "Bearer authentication failed",
        "https://shop.example:8443/orders/4bf92f3577b34da6a3ce929d0e0e4736",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text
