import pytest

from evalsure.tables import Column, Source, Wanted, open_table


@pytest.fixture
def read():
    """`read(content, "a", "b", decimal=",")` gives those columns."""

    def columns(content, /, *names, **options):
        data = content.encode() if isinstance(content, str) else content
        table = open_table(data, Source("rows", wanted=Wanted(names), **options))
        block = table.read([table.find(name, "values") for name in names])
        return [
            Column(table, name, "values", cells, block.records)
            for name, cells in zip(names, block.cells, strict=True)
        ]

    return columns
