"""The metrics of predicted labels."""

from collections.abc import Callable, Sequence

import numpy as np

from evalsure.stats.arrays import Flags, Floats, quotient
from evalsure.stats.metrics.average import BoundedAverage
from evalsure.stats.metrics.class_sums import ClassFormula, ClassSums
from evalsure.stats.metrics.confusion import Predictions, Tallies
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.proportion import Proportion
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.metrics.transformed import Transformed, f1_of_jaccard, f1_slope


def _mean_size(tallies: Tallies) -> Floats:
    return tallies.tp + (tallies.fn + tallies.fp) / 2


def _macro(denominator: Callable[[Tallies], Floats]) -> ClassFormula:
    return ClassFormula(
        lambda t, _: (quotient(t.tp, denominator(t)), np.sign(_mean_size(t))),
        np.divide,
        counts_as_zero=denominator,
    )


def _agreement_terms(tallies: Tallies, is_commonest: Flags) -> Sequence[Floats]:
    """The commonest class stays out of the squares, where it would swamp the others' digits."""
    true, predicted = tallies.true() * ~is_commonest, tallies.predicted() * ~is_commonest
    return tallies.true(), tallies.fn, true, predicted, true * predicted, true * true, predicted * predicted


def _chance_errors(n: Floats, first: Floats, second: Floats, products: Floats) -> Floats:
    """n² − Σ first · second over all classes, from the sums over all but the commonest."""
    return (n - first) * second + n * first - products


def _mcc_terms(tallies: Tallies, is_commonest: Flags) -> Sequence[Floats]:
    """Classes are counted, because with weights a lone class's margin rounds to a little more than 0."""
    return np.sign(tallies.true()), np.sign(tallies.predicted()), *_agreement_terms(tallies, is_commonest)


def _mcc(true_classes: Floats, predicted_classes: Floats, *agreement: Floats) -> Floats:
    n, errors, true, pred, both, true2, pred2 = agreement
    margins = _chance_errors(n, true, true, true2) * _chance_errors(n, pred, pred, pred2)
    is_defined = (np.minimum(true_classes, predicted_classes) > 1) & (margins > 0)
    return np.where(is_defined, (_chance_errors(n, true, pred, both) - n * errors) / np.sqrt(margins), np.nan)


def _kappa(n: Floats, errors: Floats, true: Floats, pred: Floats, both: Floats, *_: Floats) -> Floats:
    return 1 - n * errors / _chance_errors(n, true, pred, both)


_FORMULAS = {
    "balanced_accuracy": ClassFormula(lambda t, _: (quotient(t.tp, t.true()), np.sign(t.true())), np.divide),
    "macro_precision": _macro(Tallies.predicted),
    "macro_recall": _macro(Tallies.true),
    "macro_f1": _macro(_mean_size),
    "weighted_f1": ClassFormula(lambda t, _: (t.true() * quotient(t.tp, _mean_size(t)), t.true()), np.divide),
    "mcc": ClassFormula(
        _mcc_terms, _mcc, -1.0, "the truth or the prediction holds one class only. Send rows of both."
    ),
    "kappa": ClassFormula(_agreement_terms, _kappa, -1.0, "only one class occurs. Send rows of another."),
}


def _from_formula(name: str, formula: ClassFormula) -> Metric[Predictions]:
    return Metric(name, lambda data: ClassSums(data.narrowed, formula), True, formula.low, 1.0)


def _expected_cost(data: Predictions) -> Statistic:
    costs = np.zeros((1, 1)) if data.costs is None else data.costs
    return BoundedAverage(
        costs[data.truth, data.predicted], data.sample, (float(costs.min()), float(costs.max()))
    )


def _binary(
    name: str, statistic: Callable[[Predictions], Statistic], *, higher_is_better: bool
) -> Metric[Predictions]:
    return Metric(
        name, statistic, higher_is_better, 0.0, 1.0, lambda data: data.positive is not None, "pos_label"
    )


def _rate(name: str, *, of_predicted: bool, positive: bool, right: bool) -> Metric[Predictions]:
    """Among the rows that are (or are predicted) positive or negative, the share that is right or wrong."""
    kind = f"{'predicted ' * of_predicted}{'positive' if positive else 'negative'}"

    def statistic(data: Predictions) -> Statistic:
        true, predicted = data.binary
        trials = (predicted if of_predicted else true) == positive
        because = f"no row is {kind}. Send rows that are, or check pos_label."
        sources = (true == positive, true != positive) if of_predicted else None
        return Proportion((true == predicted) == right, trials, data.sample, because, sources=sources)

    return _binary(name, statistic, higher_is_better=right)


def _f1(data: Predictions) -> Statistic:
    true, predicted = data.binary
    because = "no row is positive or predicted positive. Send rows that are, or check pos_label."
    return Transformed(
        Proportion(true & predicted, true | predicted, data.sample, because, sources=(true, ~true)),
        f1_of_jaccard,
        f1_slope,
    )


CLASS_METRICS: tuple[Metric[Predictions], ...] = (
    Metric("error", lambda data: Proportion(~data.correct, None, data.sample), False, 0.0, 1.0),
    Metric("accuracy", lambda data: Proportion(data.correct, None, data.sample), True, 0.0, 1.0),
    *(_from_formula(name, formula) for name, formula in _FORMULAS.items()),
    Metric(
        "expected_cost", _expected_cost, False, applies=lambda data: data.costs is not None, needs="costs"
    ),
    _rate("tpr", of_predicted=False, positive=True, right=True),
    _rate("fnr", of_predicted=False, positive=True, right=False),
    _rate("tnr", of_predicted=False, positive=False, right=True),
    _rate("fpr", of_predicted=False, positive=False, right=False),
    _rate("precision", of_predicted=True, positive=True, right=True),
    _rate("recall", of_predicted=False, positive=True, right=True),
    _rate("npv", of_predicted=True, positive=False, right=True),
    _binary("f1", _f1, higher_is_better=True),
)
