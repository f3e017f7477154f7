"""Checking a workbook's zip archive, before a reader that trusts it spends the memory."""

import re
import zipfile
import zlib

import pyarrow as pa

from evalsure.stats.errors import InvalidInputError
from evalsure.tables.table import Source

DAMAGED = "is an xlsx or zip file that is cut off or damaged. Save it again, and send it whole."
_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,12})["']([^<>]*)>""")
# The reader holds a sheet as a full rectangle, at about this many bytes of the limit to the cell.
_BYTES_PER_CELL = 8


def check_archive(data: memoryview, source: Source) -> None:
    try:
        with zipfile.ZipFile(pa.BufferReader(pa.py_buffer(data))) as archive:
            if not any(name.lower() == "xl/workbook.xml" for name in archive.namelist()):
                raise source.unreadable(
                    "is a zip archive, but not an xlsx workbook. Unzip it and send the table, or save it as "
                    "xlsx or CSV. For an Inspect log, run: inspect log dump LOG > log.json"
                )
            source.check_unpacked(sum(member.file_size for member in archive.infolist()))
            n_cells = sum(_extent(archive, member) for member in archive.infolist())
            source.check_unpacked(n_cells * _BYTES_PER_CELL)
    except InvalidInputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise source.unreadable(DAMAGED) from None


def _extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """The rectangle around a sheet's cells: two in far corners would fill any memory.

    Reading a member to its end also proves, by its checksum, that its stated size is true.
    """
    height, width, carried = 0, 0, b""
    with archive.open(member) as stream:
        while piece := stream.read(2**20):
            cells = [cell for cell in _CELL.findall(carried + piece) if not cell[2].endswith(b"/")]
            height = max([height, *(int(row) for row in {cell[1] for cell in cells})])
            width = max([width, *map(_column_number, {cell[0] for cell in cells})])
            carried = piece[-256:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
