from benchmarks.regression_alarms import bell_shaped, catch_rate, false_alarm_rate, pass_or_fail
from grading.cusum import DropTest


def alarms(grades):
    test = DropTest()
    return any(test.observe(grade) for grade in grades)


def test_under_two_in_a_hundred_steady_streams_ever_alarm():
    assert false_alarm_rate(bell_shaped, 300) < 0.02


def test_nine_in_ten_drops_of_fifteen_points_are_caught_within_forty_runs():
    assert catch_rate(bell_shaped, 1_000, within=40) >= 0.9


def test_a_judge_that_always_gave_full_marks_needs_more_than_one_bad_grade_to_alarm():
    assert not alarms([100] * 200 + [0] + [100] * 50)
    assert not alarms([100] * 200 + [99] * 200)
    assert alarms([100] * 200 + [0] * 5)


def test_a_rise_is_no_alarm():
    assert not alarms([45, 55] * 100 + [85, 95] * 100)


def test_a_modest_fall_in_the_pass_rate_is_often_caught_in_the_end_and_seldom_imagined():
    assert catch_rate(pass_or_fail, 300, within=200) > 0.35
    assert false_alarm_rate(pass_or_fail, 300) < 0.1  # wide, for so few streams
