"""Checks of what an evaluation assumes."""

from evalsure.operation import Family
from evalsure.schemas.checks import TailsRequest, TailsResult
from evalsure.stats import checks

family = Family("checks", "/v1/checks", "Checks of what an evaluation assumes.")


@family.operation(
    "/tails",
    result=TailsResult,
    example={"values": [0.4, 1.1, 0.2, 2.9, 0.7, 0.1, 1.6, 96.0, 0.5, 0.9, 3.8, 0.3, 1.3, 0.6, 7.4, 0.8]},
)
def check_tails(request: TailsRequest) -> object:
    """Does this loss have a variance at all?

    Use it before trusting the mean of an unbounded loss, such as a squared error, a latency or a cost.
    Without a variance, standard errors and t-tests mean little. It assumes independent rows. A few dozen
    rows reveal only a very heavy tail; a few hundred reveal most.
    """
    return checks.check_tails(**request.arguments(without="seed"))
