from datetime import UTC, date, datetime

import pytest

from evalsure.stats.errors import InvalidInputError
from evalsure.tables import read_times
from tests.forms import parquet, xlsx

DAYS = [datetime(2025, 3, 4), datetime(2024, 12, 31)]
MOMENTS = [datetime(2025, 3, 4, 0, 5, 6), datetime(2024, 12, 31, 13, 30, 0)]


@pytest.fixture
def times(read):
    def of(*cells, **options):
        text = "t\tx\n" + "".join(f"{cell}\t1\n" for cell in cells)
        return read_times(read(text, "t", **options))[0].tolist()

    return of


@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m-%d-%y", "%d %b %Y",
     "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日"],
)  # fmt: skip
def test_dates_in_the_usual_spellings(times, pattern):
    assert times(*(day.strftime(pattern) for day in DAYS)) == DAYS


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%SZ",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y %H:%M:%S,000",
        "%Y-%m-%d %X UTC",
    ],
)
def test_times_of_day(times, pattern):
    assert times(*(moment.strftime(pattern) for moment in MOMENTS)) == MOMENTS


def test_offsets_are_applied_and_never_mixed_with_local_times(times):
    assert times("2025-03-04T02:00:00+02:00") == times("3 Mar 2025 19:00 -0500") == DAYS[:1]
    with pytest.raises(InvalidInputError, match=r"line 3.*offset"):
        times("2025-03-04T02:00:00+02:00", "2025-03-04T02:00:00")


def test_months_are_not_taken_for_numbers(times):
    assert times("03.2025", "12.2024") == times("2025-03", "Dec 2024")
    assert times("03.2025") == [datetime(2025, 3, 1)]


def test_an_ambiguous_order_is_refused_until_date_order_settles_it(times):
    with pytest.raises(InvalidInputError, match=r"line 3.*'03/04/2025' is ambiguous.*date_order"):
        times("01/01/2025", "03/04/2025")
    assert times("03/04/2025", date_order="mdy") == times("04/03/2025", date_order="dmy") == DAYS[:1]
    with pytest.raises(InvalidInputError, match="ambiguous"):
        times("25-03-04", "24-12-31")
    assert times("25-03-04", "24-12-31", date_order="ymd") == DAYS


@pytest.mark.parametrize("cell", ["12/31/2024", "30/02/2025", "soon", "12:30", "5"])
def test_a_cell_that_fits_no_common_order_is_named(times, cell):
    with pytest.raises(InvalidInputError, match="line 4"):
        times("31/12/2024", "30/12/2024", cell)


def test_one_file_settles_the_order_for_the_other(read):
    columns = [*read("t\n04/03/2025", "t"), *read("t\n31/12/2024", "t")]
    assert [found.tolist()[0] for found in read_times(columns)] == DAYS


def test_numbers_stay_numbers_and_nanoseconds_exact(times):
    assert times("1741046400000000001", "1741046400000000002") == [1741046400000000001, 1741046400000000002]
    assert times("0,5", "2") == [0.5, 2]


def test_typed_dates(read):
    for content in (
        parquet({"t": DAYS}),
        parquet({"t": [date(2025, 3, 4), date(2024, 12, 31)]}),
        parquet({"t": [day.replace(tzinfo=UTC) for day in DAYS]}),
        xlsx(s=[["t"], *([day] for day in DAYS)]),
    ):
        assert read_times(read(content, "t"))[0].tolist() == DAYS
