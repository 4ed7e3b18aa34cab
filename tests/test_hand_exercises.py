"""The chapters' hand exercises: each follows a slip through, states its precision, and tells its mistakes apart."""

import re
from copy import deepcopy

import pytest

from dmlab.errors import InputError
from dmlab.grading.release.proof import prove_declaration
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.release.wiring import _blank_out
from dmlab.kit import Hand
from dmlab.kit.checks.declared import exercises_of
from dmlab.kit.checks.key import Key
from dmlab.kit.checks.recording import record, replayed
from dmlab.kit.checks.values import plain
from dmlab.kit.checks.written import decimals_needed, is_number, leaves, standard
from tests.support import CHAPTERS, cell, solution, student
from tests.test_follow_through import carried_on, filled

HANDS = {
    (chapter, name): exercise
    for chapter in CHAPTERS
    for name, exercise in exercises_of(chapter).items()
    if isinstance(exercise, Hand)
}
each_exercise = pytest.mark.parametrize(("chapter", "name"), HANDS)

# One slip, in the first variable, then all that changes when the work is carried on. Worked without dmlab.
CARRIED_ON = {
    "four_objects": ["by_blocks = [1, 8, 6, 1]; in_all = 16"],
    "seven_customers": ["row_6 = [1, 31, 80, 65, 15, 1]; seven_in_three = 271"],
    "triangle": ["triangle_5 = [15, 20, 27, 36, 51]; bell_6 = 200"],
    "series": ["terms = [1, 8, 13.5, 8]; estimate = 11.22"],
    "two_baskets": [
        "small_shop = [4 / 8, 4 / 6]; large_shop = [0.04, 4 / 6]",
        "small_shop = [0.625, 0.4]; large_shop = [0.97, 0.4]",
    ],
    "mixed_rows": ["gaps_b_d = [25 / 40, 0.4, 1, 1]; gower_b_d = 0.756"],
    "total_squares": ["g = 75 / 7; T = 255.86", "g = 10.6; T = 1038 - 7 * 10.6**2"],
    "within_squares": [
        "centres = [3.5, 10, 19]; by_cluster = [4.5, 5, 2]; W = 11.5",
        "by_cluster = [3, 10 / 3, 2]; W = 25 / 3",
    ],
    "other_partition": ["T_second = 254.71; B_second = 234.21"],
    "with_weights": ["weighted_g_2 = 19; I_W = 1.42; I_B = 39.46", "I_W = 1.5; I_B = 44.24 - 1.5"],
    "first_pass": ["distances_of_5 = [7, 5, 6]; labels_1 = [0, 1, 0, 1, 2, 2, 2]; centres_1 = [5, 7.5, 49 / 3]"],
    "to_the_end": ["centres_2 = [3.5, 10, 19]; within_2 = 11.5"],
    "bad_start": ["sizes = [4, 2, 1]; within_end = 36.75 + 24.5"],
    "in_the_plane": [
        "plane_labels_1 = [0, 1, 1, 1, 1]; plane_centres_1 = [[1, 1], [3, 2.75]]",
        "plane_centres_1 = [[3.67, 2.67], [1, 2]]; plane_centres_end = [[4.5, 3.5], [1.33, 1.67]]",
    ],
    "single_by_hand": [
        "from_first = [7, 12, 10]; single_heights = [3, 5, 6, 7]",
        "first_pair = 'bc'; from_first = [3, 5, 7]; single_heights = [4, 3, 5, 6]",
    ],
    "ward_by_hand": ["cost_8 = 3.5; within_3 = 10.5", "cost_2_5 = 9; cost_8 = 6.25; within_3 = 17.75"],
    "possible_days": ["possible = 24; never_seen = 10"],
    "outlook_gain": ["branch_entropies = [0.971, 0, 0.811]; entropy_left = 0.636; gain_outlook = 0.304"],
    "root_test": ["gain_humidity = 0.252; root = 'humidity'"],
    "sunny_branch": ["sunny_gains = [0.571, 0.471, 0.02]; sunny_test = 'temperature'"],
    "humidity_cuts": [
        "candidates = [77.5, 82.5, 92.5]; cut_gains = [0.971, 0.971, 0.171]",
        "cut_gains = [0.371, 0.42, 0.171]; best_cut = 87.5",
    ],
    "c45_threshold": ["printed = 77.5; answers_at_76 = ['yes', 'yes']"],
    "day_number": ["gain_day = 0; winner = 'outlook'"],
    "five_days": ["answers = ['yes', 'no', 'no', 'yes', 'no']; test_accuracy = 0.6"],
    "three_folds": ["rule_0 = ['no', 'yes', 'no']; right_by_fold = [3, 3, 2]; cv_accuracy = 8 / 14"],
    "ten_folds": ["days_right = 9; percent_right = 64.29; percent_wrong = 35.71"],
    "price_of_a_leaf": ["costs_at_4 = [204, 176, 169, 472]; leaves_at_4 = 27"],
    "naive_bayes": ["days_like_saturday = [3, 1, 3, 3]; probability_no = 0.745"],
    "first_swap": ["cost_4_32 = 347; cost_4_12 = 427; cost_11_32 = 256"],
    "first_modes": [
        "mismatches_of_c = [2, 1]; cluster_0 = '{A, B, D}'",
        "cluster_0 = 'ABCDF'; mode_1 = ['books', 'cash', 'weekday']",
    ],
    "two_point_kernel": ["totals = [29, 26, 24, 35, 76]; kernel = [12, 14]; kernel_cost = 25"],
    "find_forms": ["n_forms = 2; form_sizes = [2, 2]"],
    "share_out": ["memberships_of_3 = [2 / 3, 1 / 3]; new_centre_0 = (1 + 4 / 3 + 1) / (1 + 4 / 9 + 1 / 4)"],
    "one_step": ["winner = 1; new_chain = [15, 10, 12]"],
    "roles": ["counts = [1, 2, 3, 2, 2, 1, 1]; core = [8]; border = [5, 10, 11]; noise = [2, 18, 20]"],
    "first_split": ["difference_18 = -8.8; splinter_group = [20]"],
    "count_votes": ["votes_of_c = [1, -1, -1, 1]; score_two = 4; score_one = -4"],
    "on_a_line": ["centre = [20, 25]; coordinates = [-18, -3, 2, 7]; kept = 96.5"],
    "rare_category": ["rare = 0.99; farther_out = 'A'"],
    "one_silhouette": ["b_8 = 5.5; s_8 = 3 / 5.5"],
    "cross_table": ["expected = [[10, 10], [10, 10]]; chi2 = 8; cramers_v = 0.447"],
    "late_storm": ["day_by_day = [800, 400]; by_running_totals = [400, 1200]"],
}
# These ask for several values, each of which is worked from the statement alone.
INDEPENDENT = {
    *("which_axis", "faulty_list", "one_day", "two_rulers", "no_root", "change_of_unit", "extremes", "other_linkages"),
    *("read_the_tree", "root_impurity", "rainy_branch", "new_day", "read_the_matrix", "judge_a_map", "count_of_one"),
    *("who_matters", "profiles", "ten_days"),
}
# Answers that have two causes. The message must allow for both.
TWO_CAUSES = {
    # Two mistakes, in a notebook that lacks the clue to tell them apart.
    ("single_by_hand", "larger_or_copied"): "copy the row",
    ("new_day", "sunday_astray"): "humidity",
    # One mistake, whose answer a plain slip gives too.
    ("first_modes", "agreements"): "order",
    ("share_out", "farther_gets_more"): "order",
    ("break_even", "refusal_always_costs"): "rounded",
    ("three_folds", "test_days_used"): "order",
}


@each_exercise
def test_it_would_be_released(chapter, name):
    """Every rule gives the right value, and no rounded answer fits two known mistakes."""
    prove_declaration(HANDS[chapter, name], 0)


@each_exercise
def test_a_slip_that_is_carried_on_is_charged_once(chapter, name):
    exercise, credited = HANDS[chapter, name], set()
    assert (name in CARRIED_ON) != (name in INDEPENDENT or len(exercise.prepare()) == 1)
    for source in CARRIED_ON.get(name, ()):
        changed = {}
        exec(source, {}, changed)
        findings = exercise.key.mark(plain({**exercise.prepare(), **changed}))
        assert [findings[n].standing for n in changed] == ["wrong", *["follows"] * (len(changed) - 1)], source
        assert exercise.judge({**exercise.prepare(), **changed}).share == pytest.approx(1 - 1 / len(findings))
        credited |= set(list(changed)[1:])
    assert credited >= set(exercise.follows)


@each_exercise
def test_constants_that_are_carried_on_earn_nothing(chapter, name):
    key = HANDS[chapter, name].key
    key = Key(key.expected, key.tolerances, [], key.rules)  # a known mistake may be a constant
    for variable, right in key.expected.items() if key.rules else ():
        for constant in (0, 1, 1000) if isinstance(standard(right), list) else (-(10**6), 10**6):
            findings = key.mark(carried_on(key, variable, filled(standard(right), lambda c=constant: c)))
            assert "follows" not in {found.standing for found in findings.values()}, (variable, constant)


@each_exercise
def test_a_mistake_that_looks_like_a_slip_allows_for_it(chapter, name):
    key = HANDS[chapter, name].key
    for mistake in key.mistakes:
        findings = Key(key.expected, key.tolerances, []).mark(plain({**key.expected, **mistake.value}))
        is_a_slip = any(re.search("swapped|order|rounded", found.remark) for found in findings.values())
        is_the_only_wrong_answer = [*map(str, mistake.value.values())] in (["yes"], ["no"])
        if is_a_slip or is_the_only_wrong_answer or (name, mistake.name) in TWO_CAUSES:
            words = TWO_CAUSES.get((name, mistake.name), "swapped|order|other way round|rounded")
            assert re.search(words, mistake.message), mistake.name


@each_exercise
def test_the_statement_gives_the_precision_and_it_is_enough(chapter, name):
    key, cells = HANDS[chapter, name].key, student(chapter).cells
    above = cells[: [cell.id for cell in cells].index(name)]
    statement = "\n".join(cell.source for cell in above if cell.cell_type == "markdown").rpartition("### ")[2]
    for variable, right in key.expected.items():
        numbers = [number for number in leaves(standard(right)) if is_number(number)]
        if any(abs(number - round(number, 2)) > 1e-9 for number in numbers):
            stated = {"two": 2, "three": 3}[re.search(r"(two|three) decimals", statement)[1]]
            assert stated >= decimals_needed(key.tolerances[variable])
        if is_number(standard(right)) and abs(right - round(right, 1)) > 0.025:
            assert key.mark({variable: round(float(right), 1)})[variable].standing == "wrong", variable


SHOPS = "first_pair = 'ab'; from_first = [7, 12, 10]; single_heights = [3, 5, 6, 7]"
DAYS = "saturday = 'no'; sunday = 'no'; playing_days = 24"


@pytest.mark.parametrize(
    ("chapter", "name", "source", "mistake"),
    [
        ("05_cah", "single_by_hand", f"{SHOPS}; from_d_e = [12, 9, 7]", "larger_kept"),
        ("05_cah", "single_by_hand", f"{SHOPS}; from_d_e = [12, 9, 5]", "row_copied"),
        ("05_cah", "single_by_hand", f"{SHOPS}; from_d_e = [1, 2, 3]", "larger_or_copied"),
        ("05_cah", "single_by_hand", f"{SHOPS}; from_d_e = ...", "larger_or_copied"),
        ("05_cah", "single_by_hand", SHOPS, "larger_or_copied"),
        ("06_trees", "new_day", f"{DAYS}; sunday_last = 'Humidity'", "humidity_asked"),
        ("06_trees", "new_day", f"{DAYS}; sunday_last = 'wind'", "branch_read_as_class"),
        ("06_trees", "new_day", DAYS, "sunday_astray"),
    ],
)
def test_a_clue_chooses_the_cause_and_leaves_the_mark(chapter, name, source, mistake):
    verdict = HANDS[chapter, name].try_answer(source)
    assert (verdict.mistake, verdict.share) == (mistake, pytest.approx(2 / 3))
    assert "Still to fill in" not in str(verdict)
    assert str(verdict).count(verdict.diagnosis.text) == 1


def test_a_wrong_clue_costs_nothing_and_is_pointed_out():
    exercise, right = HANDS["05_cah", "single_by_hand"], "first_pair = 'ab'; from_first = [4, 9, 9]"
    verdict = exercise.try_answer(f"{right}; single_heights = [3, 4, 5, 6]; from_d_e = [10, 9, 7]")
    assert (verdict.status, verdict.share) == ("right", 1)
    assert "`from_d_e`" in str(verdict)
    assert exercise.try_answer("from_d_e = [10, 9, 5]").share == 0


def test_only_a_notebook_whose_solution_has_the_clue_asks_for_it():
    notebook = deepcopy(solution("06_trees"))
    for source, is_asked in ((f"{DAYS}; sunday_last = 'wind'", True), (DAYS, False)):
        cell(notebook, "new_day").source = source
        _blank_out(cell(notebook, "new_day"), HANDS["06_trees", "new_day"])
        assert ("sunday_last = ..." in cell(student_notebook(notebook), "new_day").source) == is_asked


def test_clues_travel_in_a_recording():
    square = Hand("square", {"area": 9}, clues={"area_of_5": 25})
    square.mistake("Doubled.")(lambda: {"area": 6, "area_of_5": 10})
    square.mistake("Added.")(lambda: {"area": 6, "area_of_5": 8})
    recorded = replayed(record({"square": square}, {"square": square}))["square"]
    assert recorded.try_answer("area = 6; area_of_5 = 8").diagnosis.text == "Added."
    assert recorded.try_answer("area = 9").share == 1


def test_a_marked_value_cannot_be_a_clue():
    with pytest.raises(InputError, match="`area` cannot both"):
        prove_declaration(Hand("square", {"area": 9}, clues={"area": 9}), 0)
