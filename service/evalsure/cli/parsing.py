"""Two things that Typer lacks: commands that are built on demand, and flags that can't be overridden."""

from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from evalsure.cli.exits import ExitCode

Builders = Mapping[str, Callable[[], Any]]


class OnDemand(UserDict[str, Any]):
    """Commands by name. Building all of them would take longer than running one."""

    def __init__(self, builders: Callable[[], Builders], ready: Mapping[str, Any] | None = None) -> None:
        super().__init__(ready)
        self._builders = builders

    def __missing__(self, name: str) -> Any:
        return self._builders()[name]()

    def __contains__(self, name: object) -> bool:
        return name in self.data or name in self._builders()

    def __iter__(self) -> Iterator[str]:
        return iter([*self._builders(), *self.data])

    def __len__(self) -> int:
        return len(self._builders()) + len(self.data)


class StrictCommand(TyperCommand):
    """Typer keeps the last of a repeated flag, so `--metric a --metric b` would never check a."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parameters = list(map(copy, self.params))
        single = [each for each in parameters if isinstance(each, TyperOption) and not each.multiple]
        for option in single:
            option.multiple = True
        given = TyperCommand(self.name, params=parameters).make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            if len(values := list(dict.fromkeys(given.get(option.name) or ()))) > 1:
                typer.echo(f"error: {_clash(option, values)}", err=True)
                raise typer.Exit(ExitCode.BAD_INPUT)
        return super().parse_args(ctx, args)


def _clash(option: TyperOption, values: list[Any]) -> str:
    flag = option.opts[0]
    if option.secondary_opts:
        return f"{flag} and {option.secondary_opts[0]} contradict each other. Give one."
    # A key or an address may hold a secret.
    found = "two values" if option.envvar else f"both {values[0]!r} and {values[1]!r}"
    several = " To check several things at once, use evalsure gate." * (flag in ("--metric", "--value"))
    return f"{flag} takes one value, but was given {found}. Give one.{several}"
