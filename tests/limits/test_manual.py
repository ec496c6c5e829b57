from pathlib import Path

from core import limits

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "limits.md"


def test_the_manual_states_every_limit():
    stated = MANUAL.read_text()
    units = {"KiB": limits.KIBIBYTE, "MiB": limits.MEBIBYTE}

    for name, value in vars(limits).items():
        if name.isupper() and value not in units.values():
            in_units = [f" {value // size} {unit}" for unit, size in units.items() if value >= size]
            assert any(each in stated for each in (f" {value:,}", *in_units)), name
