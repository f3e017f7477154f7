"""Checking a workbook's zip archive, before a reader that trusts it spends the memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator

import pyarrow as pa

from evalsure.stats.errors import InvalidInputError
from evalsure.tables.table import Source

DAMAGED = "is an xlsx or zip file that is cut off or damaged. Save it again, and send it whole."
_CELL = re.compile(rb"""\sr=["']([A-Za-z]++)(\d{1,12})["']([^<>]{0,200}+)>""")
# The reader holds a sheet as a full rectangle, at about this many bytes of the limit to the cell.
_BYTES_PER_CELL = 8


def check_archive(data: memoryview, source: Source) -> set[int]:
    """The lines on which some sheet has an error, such as #DIV/0!."""
    n_cells, error_lines = 0, set[int]()
    try:
        with zipfile.ZipFile(pa.BufferReader(pa.py_buffer(data))) as archive:
            if not any(name.lower() == "xl/workbook.xml" for name in archive.namelist()):
                raise source.unreadable(
                    "is a zip archive, but not an xlsx workbook. Unzip it and send the table, or save it as "
                    "xlsx or CSV. For an Inspect log, run: inspect log dump LOG > log.json"
                )
            source.check_unpacked(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                # The rectangle around a sheet's cells: two in far corners would fill any memory.
                height = width = 0
                for cells in _filled_cells(archive, member):
                    height = max([height, *map(int, {row for _, row, _ in cells})])
                    width = max([width, *map(_column_number, {letters for letters, _, _ in cells})])
                    error_lines.update(int(row) for _, row, rest in cells if b't="e"' in rest)
                n_cells += height * width
                source.check_unpacked(n_cells * _BYTES_PER_CELL)
    except InvalidInputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise source.unreadable(DAMAGED) from None
    return error_lines


def _filled_cells(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[list[tuple[bytes, ...]]]:
    """Reading a member to its end also proves, by its checksum, that its stated size is true."""
    carried = b""
    with archive.open(member) as stream:
        while piece := stream.read(2**20):
            yield [cell for cell in _CELL.findall(carried + piece) if not cell[2].endswith(b"/")]
            carried = piece[-256:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
