"""The one contrast of two statistics. It asks them, and never looks at their class or name."""

import math
from dataclasses import replace

from scipy import special

from evalsure.stats import guards
from evalsure.stats.checks.tails import heavy_tail_caveats
from evalsure.stats.intervals.gaffke import GaffkeEnd
from evalsure.stats.paired.contrast import POWER, UNDEFINED, Contrast, constant_contrast, sweep_p_value
from evalsure.stats.paired.exact import EXACT_TESTS
from evalsure.stats.paired.inverted import inverted_contrast
from evalsure.stats.paired.pair import Arm, Pair
from evalsure.stats.paired.studentized import Studentized
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.significance.cross_validation import BORDERLINE
from evalsure.stats.significance.delong import delong_evidence
from evalsure.stats.significance.evidence import IDENTICAL, Question
from evalsure.stats.significance.normality import shape_caveats
from evalsure.stats.significance.student import t_p_value

_DELONG_DISCOUNTED = Caveat(
    "small_sample",
    "A class has so few rows that DeLong's p-value is too small. The interval and the verdict use "
    "Student's t instead. Collect more of that class.",
)
_CANCELS = Caveat(
    "zero_variance",
    "The models' differences cancel everywhere, so they have no measurable error. Collect more, "
    "independent rows.",
)


def contrast(a: Arm, b: Arm, alpha: float, factor: float = 1.0) -> Contrast:
    """`a` less `factor` times `b`, with a two-sided test against 0 and an interval at 1 − `alpha`.

    Data that has an exact test gets it. Otherwise each unit is left out of both models at once, and the
    difference over its standard error is referred to Student's t (Tukey, 1958); for a mean, that is the
    paired t-test. The interval also allows for disagreements that the sample missed.
    """
    if a.value is None or b.value is None:
        return UNDEFINED
    pair = Pair(a, b, factor)
    for exact_test in EXACT_TESTS:
        if found := exact_test(pair, alpha):
            return found
    if ends := a.statistic.ends_of_difference(b.statistic, factor):
        return inverted_contrast(pair, ends, alpha)
    if pair.has_declared_range and math.isfinite(pair.limits[1]):
        return _within_range(pair, alpha)
    spread, sample, width = pair.spread, pair.sample, max(map(abs, pair.limits))
    unmeasured = max(a.statistic.unmeasured_error, abs(factor) * b.statistic.unmeasured_error)
    error = math.hypot(spread.standard_error, unmeasured if pair.n_differing else 0.0)
    units = sample.effective_units if pair.rows else min(arm.statistic.informative_units for arm in (a, b))
    test = sample.t_test if pair.rows else "paired_jackknife"
    if math.isinf(width) and not (pair.n_differing and (error or pair.value)) and not a.row_step:
        no_width = (pair.value, pair.value)
        return Contrast(
            value=pair.value,
            test=test,
            p_value=1.0,
            limits=no_width,
            interval=test,
            standard_error=0.0,
            caveats=_thin(pair),
        )
    if spread.df <= 0 or units <= 1 or (error == 0 and pair.plain.value):
        n_signs = min(units, pair.n_differing)
        return constant_contrast(pair.value, n_signs, alpha, width=width, n_rows=a.statistic.sample.n)
    df = spread.df if pair.rows else min(spread.cautious_df, units - 1)
    difference = _studentized(pair, error, df, alpha)
    if factor == 1 and sample.is_simple and a.statistic.placements:
        return _delong(pair, difference, (units, sample.n - units))
    p_value = t_p_value(pair.value / error, df, Question()) if error else 1.0
    caveats = (*spread.caveats, *_thin(pair), *_shape(pair, alpha))
    doubted = t_p_value(pair.value / (error or 1.0) / math.sqrt(sample.variance_doubt), df, Question())
    if p_value <= alpha < doubted:
        caveats = (BORDERLINE, *caveats)
    found = difference.contrast(test, p_value if pair.rows else max(p_value, difference.p_floor), caveats)
    if pair.parts:
        found = _with_bias(found, pair, df)
    return _with_costlier_error(found, pair, alpha) if math.isinf(width) else found


def _with_bias(found: Contrast, pair: Pair, df: float) -> Contrast:
    """Tasks' biases add up while their errors partly cancel, so the end against the bias moves by it."""
    error = pair.spread.standard_error
    bias = guards.excess_bias(pair.a.bias - pair.factor * pair.b.bias, error)
    if not (bias and error and found.limits):
        return found
    lower, upper = found.limits
    limits = max(lower - max(bias, 0.0), pair.limits[0]), min(upper - min(bias, 0.0), pair.limits[1])
    left = max(0.0, abs(pair.value) - max(0.0, math.copysign(1, pair.value) * bias))
    return replace(found, limits=limits, p_floor=max(found.p_floor, t_p_value(left / error, df, Question())))


def _with_costlier_error(found: Contrast, pair: Pair, alpha: float) -> Contrast:
    """Allows for one more row on which both models err, where one is known to pay more for that."""
    step = pair.a.statistic.steps[1] - pair.factor * pair.b.statistic.steps[1]
    if not step or pair.has_declared_range or found.limits is None:
        return found
    side = 1 if step > 0 else -1
    end = GaffkeEnd.of(pair.spread, abs(step), side, alpha / 2)
    ends = (*found.limits, pair.value + side * end.reach(alpha / 2))
    p_floor = min(1.0, 2 * end.tail(abs(pair.value))) if side * pair.value < 0 else 0.0
    return replace(found, limits=(min(ends), max(ends)), p_floor=max(found.p_floor, p_floor))


def _studentized(pair: Pair, error: float, df: float, alpha: float) -> Studentized:
    a, b, spread, sample = pair.a, pair.b, pair.spread, pair.sample
    # Against a share of the baseline, the guards still concern the models' disagreements.
    shift = (1 - pair.factor) * (b.value or 0.0)
    value = pair.plain.value
    is_skewed = guards.is_evidently_skewed(spread.skewness, spread.units) or a.is_skewed or b.is_skewed
    # Over an estimated denominator a larger difference would vary more, as in Fieller's interval.
    fieller = 2 * a.statistic.denominator_error**2 * value / error if error else 0.0
    # Where most units tie, the rest are far from normal, and can show no more than their signs do.
    signs = pair.n_differing * spread.units / sample.effective_units
    return Studentized(
        value=value,
        shift=shift,
        standard_error=error,
        df=df,
        alpha=alpha,
        n_rows=a.statistic.sample.n,
        n_units=spread.units,
        step=pair.step,
        skewness=spread.skewness + fieller,
        own_spreads=(a.statistic.spread, b.statistic.spread) if is_skewed and sample.shows_shape else None,
        limits=pair.limits,
        p_floor=sweep_p_value(signs) if 2 * pair.n_differing < sample.n_units else 0.0,
    )


def _delong(pair: Pair, difference: Studentized, sizes: tuple[float, float]) -> Contrast:
    evidence = delong_evidence(pair.a.statistic, pair.b.statistic, Question(difference.alpha))
    # Welch's, were the two classes' rows to vary alike: near the rarer one's size, or their sum if equal.
    df = sum(1 / n for n in sizes) ** 2 / sum(1 / (n * n * (n - 1)) for n in sizes)
    z, error, caveats = evidence.statistic, evidence.difference.standard_error or 0.0, evidence.warnings
    difference = replace(difference, standard_error=error, is_normal=df >= guards.FEW_FOR_DELONG, df=df)
    if z and not difference.is_normal:
        floor = max(difference.p_floor, t_p_value(z, df, Question()), sweep_p_value(min(sizes)))
        difference, caveats = replace(difference, p_floor=floor), (_DELONG_DISCOUNTED, *caveats)
    return difference.contrast("delong", 1.0 if evidence.p_value is None else evidence.p_value, caveats)


def _within_range(pair: Pair, alpha: float) -> Contrast:
    """Gaffke's interval, which needs no guard. A finding of the t-test stands only where it agrees."""
    value, spread, tail = pair.value, pair.spread, alpha / 2
    below, above = (GaffkeEnd.of(spread, pair.step_to(end), side, tail) for end, side in enumerate((-1, 1)))
    p_floor = min(1.0, 2 * (below if value > 0 else above).tail(abs(value))) if value else 1.0
    error, z = spread.standard_error, -float(special.ndtri(tail))
    has_t = error > 0 and spread.df > 0

    def rows_needed(threshold: float) -> float:
        # With f times the rows, the error is √f times smaller, and the rest of the reach f times.
        distance, rest = (
            abs(value - threshold),
            max(0.0, (below if value > threshold else above).reach(tail) - z * error),
        )
        half = (z + float(special.ndtri(POWER))) * error / distance / 2
        return pair.a.statistic.sample.n * (half + math.sqrt(half * half + rest / distance)) ** 2

    return Contrast(
        value=value,
        test=(pair.sample.t_test if pair.rows else "paired_jackknife") if has_t else "gaffke",
        p_value=t_p_value(value / error, spread.df, Question()) if has_t else p_floor,
        p_floor=p_floor,
        limits=(
            max(value - below.reach(tail), pair.limits[0]),
            min(value + above.reach(tail), pair.limits[1]),
        ),
        interval="gaffke",
        standard_error=error if spread.is_measured else None,
        rows_needed=rows_needed,
        caveats=(*spread.caveats, *(() if pair.n_differing else (IDENTICAL,))),
    )


def _thin(pair: Pair) -> Caveats:
    n_differing, sample = pair.n_differing, pair.sample
    if not n_differing:
        return (IDENTICAL,)
    if not pair.spread.standard_error and not pair.value:
        return (_CANCELS,)
    if n_differing >= min(guards.FEW_DISAGREEMENTS, sample.n_units / 2):
        return ()
    message = (
        f"The models differ on only {n_differing:.0f} of {sample.n_units:,} {sample.unit_noun}s, so "
        "the p-value "
        "may be too small. The interval and the verdict allow for disagreements not yet seen. Collect more."
    )
    return (Caveat("small_sample", message),)


def _shape(pair: Pair, alpha: float) -> Caveats:
    """Nothing bounds a row, so the test leans on the shape of those that were seen."""
    if math.isfinite(pair.limits[1]):
        return ()
    caveats: Caveats = ()
    if pair.differences:
        caveats = heavy_tail_caveats(
            pair.differences.unscaled, counts=pair.sample.counts, subject="differences"
        )
    if pair.sample.shows_shape:
        # Dependence has a warning of its own, so the skew is judged as if there were none.
        units = pair.sample.effective_units
        caveats += shape_caveats(
            pair.spread.skewness * math.sqrt(pair.spread.units / units), units, Question(alpha)
        )
    return caveats
