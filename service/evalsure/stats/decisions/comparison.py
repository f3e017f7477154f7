"""From several models' predictions to a decision."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.decisions import gate, requirements
from evalsure.stats.decisions.best_set import Pair, best_set
from evalsure.stats.decisions.caveats import CaveatBook
from evalsure.stats.decisions.family import Family, is_acceptable
from evalsure.stats.decisions.results import Decision, Design, Findings, RankedModel, SliceComparisons, Terms
from evalsure.stats.decisions.standings import in_order, own_estimates, why_undefined
from evalsure.stats.decisions.summary import summarise
from evalsure.stats.decisions.wording import named
from evalsure.stats.errors import quote
from evalsure.stats.labels import Label, Labels
from evalsure.stats.metrics.lineup import Lineup, line_up
from evalsure.stats.significance.post_hoc import critical_difference

Slice = tuple[str, Label, Ints]


def compare(
    models: Mapping[str, Labels | Floats],
    *,
    y_true: Labels | Floats | None = None,
    metric: str | None = None,
    higher_is_better: bool | None = None,
    design: Design = "test_set",
    baseline: str | None = None,
    margin: float = 0.0,
    worst_acceptable: float | None = None,
    slices: Mapping[str, Labels] | None = None,
    pos_label: Label | None = None,
    threshold: float | None = None,
    costs: Floats | None = None,
    groups: Labels | None = None,
    counts: Floats | None = None,
    weights: Floats | None = None,
    n_train: float | None = None,
    n_test: float | None = None,
    alpha: float = 0.05,
    seed: int = 0,
    **columns: Any,
) -> Decision:
    """Rank the models, test each against `baseline` (or every pair), and say whether they may ship.

    The test follows from the metric and the design: McNemar's for shares of fixed rows, DeLong's for AUC,
    the paired t for other means, the corrected t for resampling splits, Wilcoxon's across data sets, and
    the paired jackknife for the rest. Bonferroni's correction keeps the chance of any false finding within
    `alpha`, overall and again among the slices. Rows, or `groups`, are assumed to be independent, and
    unseen by every model in training and tuning. `columns` are the further fields of `line_up`.
    """
    lineup = line_up(
        models,
        metric=metric,
        design=design,
        y_true=y_true,
        pos_label=pos_label,
        threshold=threshold,
        costs=costs,
        slices=slices,
        groups=groups,
        counts=counts,
        weights=weights,
        n_train=n_train,
        n_test=n_test,
        **columns,
    )
    terms = Terms(
        metric=lineup.metric.name,
        higher_is_better=requirements.direction_of(lineup.metric, higher_is_better),
        design=design,
        alpha=alpha,
        margin=margin,
        baseline=baseline,
        worst_acceptable=worst_acceptable,
    )
    requirements.check_terms(terms, lineup)
    findings = _find(lineup, terms, lineup.slices)
    checks = gate.deciding_checks(findings)
    has_ranks = design == "datasets" and len(models) > 1
    return Decision(
        **vars(findings),
        summary=summarise(findings, checks),
        gate=checks[0].outcome if checks else None,
        gate_reasons=gate.reasons(checks),
        critical_difference=critical_difference(len(models), lineup.sample.n, alpha) if has_ranks else None,
        seed=seed,
    )


def _find(lineup: Lineup, terms: Terms, slices: Sequence[Slice]) -> Findings:
    sample, book = lineup.sample, CaveatBook()
    book.note("sample", "", (*lineup.caveats, *sample.caveats()))
    ranks = in_order(lineup, terms)
    judged = [name for name in ranks if name != terms.baseline]
    n_held_to_limit = 1 if terms.worst_acceptable is None else len(judged)
    estimates = own_estimates(lineup, terms.alpha, book, family_size=n_held_to_limit)

    baseline = terms.baseline
    pairs = list(combinations(ranks, 2)) if baseline is None else [(name, baseline) for name in judged]
    family = Family(terms, len(pairs))
    contrasts = {pair: lineup.contrast(*pair, family.alpha_each) for pair in pairs}
    for pair, contrast in contrasts.items():
        book.note("pairs", _pair_name(pair), contrast.caveats)
    unbeaten = best_set(lineup, list(ranks), terms, contrasts)
    slice_family = Family(terms, len(pairs) * len(slices))
    in_slices = tuple(_within(part, lineup, pairs, slice_family, book) for part in slices)
    return Findings(
        **vars(terms),
        n=sample.n,
        n_groups=sample.n_groups,
        ranking=tuple(
            RankedModel(
                model=name,
                estimate=estimates[name],
                in_best_set=name in unbeaten,
                mean_rank=rank,
                acceptable=None if name == baseline else is_acceptable(estimates[name], terms),
            )
            for name, rank in ranks.items()
        ),
        comparisons=tuple(family.judge(*pair, contrast, sample.n) for pair, contrast in contrasts.items()),
        slices=in_slices,
        warnings=book.merged(),
        doubts=book.codes("sample", "pairs") | _doubts_from_models(book.codes("models"), terms),
    )


def _doubts_from_models(codes: frozenset[str], terms: Terms) -> frozenset[str]:
    """A model's own interval decides nothing without a limit, and ranks owe nothing to its mean."""
    if terms.worst_acceptable is not None:
        return codes
    return frozenset() if terms.design == "datasets" else codes - {"small_sample"}


def _within(
    part: Slice, lineup: Lineup, pairs: Sequence[Pair], family: Family, book: CaveatBook
) -> SliceComparisons:
    by, label, rows = part
    lineup, subject = lineup.take(rows), f"the slice {quote(by)} = {quote(label)}"
    sample, comparisons = lineup.sample, []
    for pair in pairs:
        contrast = lineup.contrast(*pair, family.alpha_each)
        comparisons.append(family.judge(*pair, contrast, sample.n))
        book.note("slices", subject, contrast.caveats, about=_pair_name(pair))
        for name in pair if contrast.value is None else ():
            book.note("slices", subject, why_undefined(lineup, name), about=named(name))
    if pairs and sample.n_units > 1:
        book.note("slices", subject, sample.caveats())
    return SliceComparisons(by, label, sample.n, tuple(comparisons))


def _pair_name(pair: Pair) -> str:
    return f"{named(pair[0])} against {named(pair[1])}"
