from accounts.actor import Actor
from grading.agreement import Agreement, grade_spread, judge_agreement
from grading.operations import clear_correction, correct_grade
from tests.support.graded import days_ago, graded_runs


def test_the_spread_counts_zero_and_one_hundred_and_keeps_to_its_range(brain):
    graded_runs(brain, "agent", [50], start=days_ago(40))
    run, *_ = graded_runs(brain, "agent", [0, 9, 10, None, 90, 100], start=days_ago(1))

    spread = grade_spread(run.workflow, days_ago(30))

    assert len(spread) == 10
    filled = {(bucket.low, bucket.high): bucket.count for bucket in spread if bucket.count}
    assert filled == {(0, 9): 2, (10, 19): 1, (90, 100): 2}


def test_the_judges_latest_grade_is_compared_with_each_standing_correction(api, brain, owner):
    runs = graded_runs(brain, "agent", [10, 0, 70, None, 50], start=days_ago(1))
    person = Actor.of_member(owner)
    assert judge_agreement(runs[0].workflow) is None

    for run, grade in zip(runs, [60, 10, 0, 80], strict=False):
        correct_grade(actor=person, run_name=run.id, grade=grade, reason="Read it myself")
    clear_correction(actor=person, run_name=runs[2].id)
    api.put(f"/runs/{runs[0].id}/grading", {"grading": 90})

    assert judge_agreement(runs[0].workflow) == Agreement(2, mean_distance=20, bias=10, same_band=1)
