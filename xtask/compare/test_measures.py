"""Tests that need only NumPy: `python -m unittest compare.test_measures`, in xtask."""

import unittest

import numpy as np

from . import agreement, coalitions, rules
from .arrays import Floats
from .rules import Condition
from .timing import Explain, Stopwatch

VALUES = np.array([[3.0, -4.0], [0.0, 2.0], [100.0, 0.0]])


class Agreement(unittest.TestCase):
    def test_a_prefix_is_compared_with_the_same_rows(self) -> None:
        theirs = VALUES[:2] + [[0, 0], [1, 0]]
        self.assertEqual(agreement.largest_difference(VALUES, theirs), 1 / 4)
        self.assertAlmostEqual(agreement.relative_rmse(VALUES, theirs), 29**-0.5)

    def test_the_cosine_ignores_size_but_not_sign(self) -> None:
        self.assertAlmostEqual(agreement.cosine_distance(VALUES, 3 * VALUES), 0)
        self.assertAlmostEqual(agreement.cosine_distance(VALUES, -VALUES), 2)

    def test_answers_of_another_shape_are_refused(self) -> None:
        for theirs in (VALUES[:, :1], VALUES[:0], VALUES[0], np.vstack([VALUES, VALUES])):
            with self.assertRaises(ValueError):
                agreement.largest_difference(VALUES, theirs)

    def test_a_missing_answer_is_not_lost_in_the_maximum(self) -> None:
        self.assertTrue(np.isnan(agreement.largest_difference(VALUES, VALUES * [1, np.nan])))


class Rules(unittest.TestCase):
    def test_printed_conditions_are_read(self) -> None:
        self.assertEqual(
            rules.parse(["-2.50 < x10 <= 7.00", "x1 = 4", "x2 == 0"]),
            [(10, ">", -2.5), (10, "<=", 7), (1, "==", 4), (2, "==", 0)],
        )
        with self.assertRaises(ValueError):
            rules.parse(["x1 >= 4"])

    def test_samples_meet_the_rule_and_change_nothing_else(self) -> None:
        reference = np.repeat(np.arange(10.0)[:, None], 3, axis=1)
        rule = [Condition(0, ">", 2), Condition(0, "<=", 5), Condition(2, "==", 77)]
        self.assertEqual(rules.meets(rule[:2], reference).sum(), 3)
        samples = rules.sample(rule, reference, 500, np.random.default_rng(0))
        self.assertEqual([set(column) for column in samples.T], [{3, 4, 5}, set(range(10)), {77}])
        kept = np.isin(samples[:, 1], [3, 4, 5])
        np.testing.assert_array_equal(samples[kept, 0], samples[kept, 1])


class Coalitions(unittest.TestCase):
    def test_a_product_is_shared_equally_and_a_line_by_its_slope(self) -> None:
        def model(rows: Floats) -> Floats:
            return rows[:, :3].prod(axis=1) + 5 * rows[:, 8]

        background = np.zeros((2, 9))
        background[1, 8] = 1
        values = coalitions.enumerate_values(model, np.full(9, 3.0), background)
        np.testing.assert_allclose(values, [9, 9, 9, 0, 0, 0, 0, 0, 12.5], atol=1e-12)


class Timing(unittest.TestCase):
    def test_a_prefix_scales_the_rows_but_not_the_set_up(self) -> None:
        watch, costs = Stopwatch(quick=False, cpu_time=False), [0.0]
        watch.clock = lambda: sum(costs)

        def fit() -> Explain:
            costs.append(7)
            return explain

        def explain(rows: Floats) -> Floats:
            costs.append(0.1 * len(rows))
            return rows

        timed = watch.by_prefix(fit, np.zeros((1000, 1)))
        self.assertAlmostEqual(timed.seconds, 7 + 100)
        self.assertLess(len(timed.answers), 100)

    def test_a_slow_spell_does_not_decide_between_long_works(self) -> None:
        watch, costs = Stopwatch(quick=False, cpu_time=False), [0.0]
        watch.clock = lambda: sum(costs)

        def work(seconds: float) -> float:
            costs.append(seconds * (5 if len(costs) == 1 else 1))
            return seconds

        timed = watch.in_turn({"first": lambda: work(10), "second": lambda: work(20)})
        self.assertEqual(timed, {"first": (10, 10), "second": (20, 20)})
