"""The HTML reports of the plans."""

from evalsure.reports.numbers import percent, plain
from evalsure.reports.page import Page
from evalsure.reports.text import counted
from evalsure.schemas.plan import PowerRequest, PowerResult, ValidationSizeRequest, ValidationSizeResult

_GUESS = "A plan is as good as its guesses, so try a gloomier one too."
_METHODS = {
    "exact": "The longer arm of the Clopper–Pearson interval",
    "normal": "The normal interval",
    "hoeffding": "Hoeffding's bound",
    "mcnemar": "The power of McNemar's exact test",
    "paired_t": "The power of the paired t-test",
}


def build(request: ValidationSizeRequest | PowerRequest, result: ValidationSizeResult | PowerResult) -> Page:
    if isinstance(result, ValidationSizeResult):
        assert isinstance(request, ValidationSizeRequest)
        return _size(request, result)
    assert isinstance(request, PowerRequest)
    return _power(request, result)


def _size(request: ValidationSizeRequest, result: ValidationSizeResult) -> Page:
    rows, reach = counted(result.n, "row"), f"± {_rounded(result.half_width)}"
    summary = f"On {rows}, expect a {percent(result.confidence)} interval within about {reach}."
    if result.n_with_skew and result.n_with_skew > result.n:
        summary += f" The pilot is skewed: for the longer arm to fit too, collect {result.n_with_skew:,}."
    assumed = {
        "Proportion": result.proportion,
        "Standard deviation": result.std if result.proportion is None else None,
        "Design effect": request.design_effect != 1 and request.design_effect,
        "Models at once": request.n_hypotheses > 1 and request.n_hypotheses,
    }
    headline = f"You need {rows}" if request.n is None else f"Expect {reach} on {rows}"
    return _page(headline, summary, assumed, result.method, result, request.seed)


def _power(request: PowerRequest, result: PowerResult) -> Page:
    rows, difference = counted(result.n, "row"), _rounded(result.difference)
    chance = "over 99%" if result.achieved_power > 0.99 else f"{result.achieved_power:.0%}"
    aim = f"that the model is at most {plain(request.margin)} worse" if request.margin else "a difference"
    summary = f"If the true difference is {difference}, the chance of showing {aim} on {rows} is {chance}."
    if request.n is None:
        headline = f"You need {rows}"
    elif request.difference is None:
        headline = f"A difference of {difference} can show on {rows}"
    else:
        headline = f"The chance on {rows} is {chance}"
    assumed = {
        "Share of rows where they disagree": request.discordance,
        "Standard deviation of the differences": request.std,
        "Margin": request.margin,
        f"Alpha, {'two' if request.alternative == 'two-sided' else 'one'}-sided": result.alpha_per_look,
    }
    return _page(headline, summary, assumed, result.test, result, request.seed)


def _page(
    headline: str,
    summary: str,
    assumed: dict[str, float | None],
    method: str,
    result: ValidationSizeResult | PowerResult,
    seed: int,
) -> Page:
    return Page(
        kind="Size of a test",
        headline=headline,
        summary=f"{summary} {_GUESS}",
        facts=[(name, _rounded(value)) for name, value in assumed.items() if value],
        sections=[],
        warnings=result.warnings,
        methods=[("Formula", _METHODS.get(method, method))],
        seed=seed,
    )


def _rounded(value: float) -> str:
    return plain(float(f"{value:.4g}"))
