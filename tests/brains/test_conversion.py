"""A value reaches its tool meaning what it meant, or not at all."""

from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brains import ParameterSpec
from brains.conversion import Converter
from core.errors import Invalid

LONDON = ZoneInfo("Europe/London")


def convert(kind, value, *, is_for_model=True):
    return Converter(LONDON, is_for_model).convert(ParameterSpec(name="p", type=kind), value)


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("int", " 40 ", 40),
        ("int", 40.0, 40),
        ("int", "-$1,234,567.00", -1_234_567),
        ("int", "£-5", -5),
        ("int", "1e3", 1000),
        ("int", "123456789012345678901234567890123", 123456789012345678901234567890123),
        ("decimal", 25, 25.0),
        ("decimal", "10.90\xa0€", 10.9),
        ("decimal", "$1,234.50", 1234.5),
        ("decimal", "1.234", 1.234),
        ("decimal", "€0.125", 0.125),
        ("decimal", "0.30000000000000004", 0.1 + 0.2),
        ("boolean", " TRUE", True),
        ("string", 7, "7"),
        ("json", "5", "5"),
        ("date", "2027/4/3", "2027-04-03"),
        ("date", "20270403", "2027-04-03"),
        ("date", "04/04/2027", "2027-04-04"),
        ("date", "13.04.2027", "2027-04-13"),
        ("date", "04-13-2027", "2027-04-13"),
        ("datetime", "2027-07-01 9:30", "2027-07-01T08:30:00Z"),
        ("datetime", "2027-01-01", "2027-01-01T00:00:00Z"),
        ("datetime", "2027-10-31T01:30+01:00", "2027-10-31T00:30:00Z"),
        ("datetime", "2027-07-01t09:30:00.1234560z", "2027-07-01T09:30:00.123456Z"),
    ],
)
def test_a_value_with_one_meaning_is_converted_once_and_for_all(kind, value, expected):
    assert repr(convert(kind, value)) == repr(expected)
    assert repr(convert(kind, expected, is_for_model=False)) == repr(expected)


@pytest.mark.parametrize("is_for_model", [True, False])
@pytest.mark.parametrize(
    ("kind", "value"),
    [
        *(("decimal", text) for text in ("10,90", "€1.234,50", "1,234", "€1.234", "1.234.567")),
        *(("decimal", text) for text in ("1,2,3", "0,123", "10 20", "1'000", "1_000", "5$5")),
        *(("decimal", text) for text in ("(5)", "5-", "\u22125", "-$-5", "$5€", "50¢", "5%", "5k")),
        *(("decimal", text) for text in ("", "$", "NaN", "Infinity", "1e999", "0x10", "\u0665")),
        *(("decimal", value) for value in ("12345678901234567.89", 2**53 + 1, True, [1])),
        *(("int", value) for value in ("$10.90", 10.9, "1e-1", "1.000", "1,000", f"1.{1:040}")),
        *(("boolean", value) for value in ("yes", 1, "")),
        *(("string", text) for text in ("a\0", "\ud800")),
        ("json", {"a": ["\ud800"]}),
        *(("date", text) for text in ("next Friday", "03/04/27", "2027-02-30", "13/13/2027")),
        *(("date", text) for text in ("2027-04", "2027-W10", "2027-04-03+01:00")),
        ("datetime", "2027-03-28 01:30"),
        ("datetime", "2027-10-31 01:30"),
        ("datetime", "2027-07-01 09:30 EST"),
        ("datetime", "2027-07-01 9:30 pm"),
        ("datetime", "2027-07-01T10.5"),
        ("datetime", "2027-07-01T09:30+01:75"),
        ("datetime", "2027-07-01T09:30:00.1234567Z"),
        ("datetime", "0001-01-01T00:00+05:00"),
    ],
)  # fmt: skip
def test_a_value_that_is_unclear_or_would_lose_something_is_refused(kind, value, is_for_model):
    with pytest.raises(Invalid, match=f"Could not convert parameter 'p' to type {kind}"):
        convert(kind, value, is_for_model=is_for_model)


@pytest.mark.parametrize(
    ("kind", "value", "by_convention"),
    [
        ("date", "03/04/2027", "2027-04-03"),
        ("datetime", "03/04/2027 09:00", "2027-04-03T08:00:00Z"),
        ("date", "2027-07-01T23:30Z", "2027-07-02"),
        ("decimal", 1234567890123456.78, 1234567890123456.8),
        ("int", 1e22, 10**22),
    ],
)
def test_nothing_is_assumed_about_what_a_model_meant(kind, value, by_convention):
    assert convert(kind, value, is_for_model=False) == by_convention
    with pytest.raises(Invalid):
        convert(kind, value)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(kind=st.sampled_from(["int", "decimal"]), number=st.decimals(-(10**20), 10**20, places=2))
def test_a_number_keeps_its_value_or_is_refused(kind, number):
    try:
        converted = convert(kind, f"${number:,}")
    except Invalid:
        assert number % 1 if kind == "int" else len(number.as_tuple().digits) > 15
    else:
        assert Decimal(repr(converted)) == number
