"""Results as pages for people to read."""

from evalsure.schemas.base import Request, Result


def formats(result: type[Result]) -> tuple[str, ...]:
    """The formats besides JSON in which such a result can be shown."""
    return ()


def with_plot_data(request: Request) -> Request:
    """The request, asking also for whatever its report draws."""
    return request


def render(request: Request, result: Result, format: str) -> str:
    raise NotImplementedError
