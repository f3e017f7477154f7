"""How much one request may ask for."""

from dataclasses import dataclass

from evalsure.stats.errors import TooLargeError


@dataclass(frozen=True)
class Cost:
    """What a request will take, estimated before any of it is spent."""

    rows: int = 0
    resampled_rows: float = 0
    """Rows times resamples, or other work in units of a few nanoseconds."""
    indices: int = 0
    """Numbers in the response."""
    classes: int = 0
    models: int = 0


@dataclass(frozen=True)
class Limits:
    max_body_mb: float = 512
    max_rows: int = 20_000_000
    max_classes: int = 25_000
    max_models: int = 1_000
    max_indices: int = 50_000_000
    max_resampled_rows: int = 50_000_000_000

    @property
    def max_body_bytes(self) -> int:
        return int(self.max_body_mb * 2**20)

    def check(self, cost: Cost) -> None:
        for asked, setting, what, cure in (
            (cost.rows, "max_rows", "rows", "Send each distinct row once, with counts."),
            (cost.classes, "max_classes", "classes", "Check that these are labels, not scores or ids."),
            (cost.models, "max_models", "models", "Send a shortlist."),
            (cost.indices, "max_indices", "numbers in the response", "Ask for fewer splits or slices."),
            (cost.resampled_rows, "max_resampled_rows", "rows × resamples", "Lower n_resamples."),
        ):
            limit = getattr(self, setting)
            if asked > limit:
                raise TooLargeError(
                    f"The request needs {asked:,.0f} {what}, past the limit {setting} of {limit:,} "
                    f"(EVALSURE_{setting.upper()}). {cure}"
                )
