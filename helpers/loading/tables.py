"""CSV, TSV, xlsx, JSON, JSON Lines and Parquet, all read into the same rows."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from helpers.loading import limits
from helpers.loading.cells import is_blank
from helpers.loading.columns import Column, choose_columns, find_columns, has_required
from helpers.loading.decoding import decode, parse_json
from helpers.loading.errors import parsing, warn

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", *JSON_SUFFIXES)
HEADER_ROWS = 30  # how far down the header may be


class Row(NamedTuple):
    place: str  # where to look in the file, for messages
    cells: dict[str, Any]  # by `Column.key`; a column that the table lacks is absent


class _Line(NamedTuple):
    place: str
    cells: Sequence[Any]


def read_table(path: Path, columns: Sequence[Column], encoding: str | None = None) -> list[Row]:
    """The wanted cells of each row that is not blank."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise ValueError(f"not a table; use a file that ends in {', '.join(TABLE_SUFFIXES)}")
    content = limits.read_bytes(path)
    if suffix == ".parquet":
        return _parquet_rows(content, columns)
    if suffix == ".xlsx":
        return _workbook_rows(content, columns, path.name)
    text = decode(content, encoding)
    if suffix in JSON_SUFFIXES:
        return json_rows(parse_json(text), columns)
    return _delimited_rows(text, columns, "\t,;|" if suffix == ".tsv" else ",;\t|")


def _find_header(lines: Sequence[_Line], columns: Sequence[Column]) -> tuple[tuple[int, ...], int]:
    """How good the likeliest header is, and where. Titles and export notes may lie above it."""
    ranks = []
    for line in lines[:HEADER_ROWS]:
        found = find_columns(line.cells, columns)
        # With no header in sight, the first row of several cells is the one to show in the error.
        ranks.append((has_required(found, columns), len(found), len(line.cells) > 1))
    if not ranks:
        return (False, 0, False), 0
    best = ranks.index(max(ranks))
    # One matching cell below a row as full as its own is data that happens to say "text".
    filled = [sum(not is_blank(cell) for cell in line.cells) for line in lines[: best + 1]]
    if ranks[best][1] == 1 and filled[best] > 1:
        best = next(row for row, count in enumerate(filled) if count >= filled[best])
    return ranks[best], best


def _rows_below_header(
    lines: Sequence[_Line], columns: Sequence[Column], *, delimited: bool
) -> list[Row]:
    if not lines:
        return []
    _, top = _find_header(lines, columns)
    header = lines[top].cells
    places = choose_columns(header, columns)
    width = max(place for place, cell in enumerate(header) if not is_blank(cell)) + 1
    needed = max(places[column.key] for column in columns if column.required) + 1
    rows = []
    for place, cells in lines[top + 1 :]:
        if _repeats_header(cells, header):
            continue
        if delimited and (len(cells) < needed or not all(map(is_blank, cells[width:]))):
            raise ValueError(
                f"{place} ({cells[0]!r:.20}) has {len(cells)} fields and the header {width}; "
                "remove it, or put quotes around text that holds a separator or a line break"
            )
        row = {key: cells[at] if at < len(cells) else None for key, at in places.items()}
        rows.append(Row(place, {k: v.strip(" ") if type(v) is str else v for k, v in row.items()}))
    return rows


def _repeats_header(cells: Sequence[Any], header: Sequence[Any]) -> bool:
    """Files joined end to end repeat it, each perhaps behind its own byte-order mark."""
    first = cells[0] if cells else None
    if isinstance(first, str) and first.startswith("\ufeff"):
        return [first[1:].strip('"'), *cells[1:]] == list(header)
    return cells == header


def _delimited_rows(text: str, columns: Sequence[Column], separators: str) -> list[Row]:
    if hint := re.match(r'"?sep=(.)"?\n', text):  # a line that Excel reads
        separators, text = hint[1], text[hint.end() - 1 :]

    def fit(separator: str) -> tuple[int, ...]:
        top = _split(text[:100_000], separator, strict=False)
        return _find_header(list(islice(top, HEADER_ROWS)), columns)[0]

    field_limit = csv.field_size_limit(limits.MAX_FILE_BYTES)
    try:
        separator = max(separators, key=fit)
        try:
            lines = list(_split(text, separator, strict=True))
        except ValueError:
            if separator != "\t":
                raise
            # Many TSV files do no quoting, and their quotation marks belong to the text.
            lines = list(_split(text, separator, quoting=csv.QUOTE_NONE))
    finally:
        csv.field_size_limit(field_limit)
    return _rows_below_header(lines, columns, delimited=True)


def _split(text: str, separator: str, **dialect: Any) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, **dialect)
    number = 1
    try:
        for cells in reader:
            if not all(map(is_blank, cells)):
                yield _Line(f"line {number}", cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f'line {number} has a stray quotation mark ({error}); inside quotes, write it as ""'
        ) from error


def _workbook_rows(content: bytes, columns: Sequence[Column], file: str) -> list[Row]:
    """The rows of every visible sheet that has the columns."""
    archive = limits.open_office_file(content)
    import openpyxl

    with parsing("xlsx"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and charts, which are not read
        book = openpyxl.load_workbook(archive, read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = {sheet.title: list(_sheet_lines(sheet)) for sheet in visible}
    fitting = {name: lines for name, lines in sheets.items() if _find_header(lines, columns)[0][0]}
    # A sheet of one column, or of one row, is a cover or a note.
    tables = [name for name, lines in sheets.items() if sum(map(_has_several_cells, lines)) > 1]
    if fitting and (left_out := [name for name in tables if name not in fitting]):
        wanted = " and ".join(column.key for column in columns if column.required)
        warn(f"{file}: the sheets {left_out} were left out, having no header with {wanted}")
    return [
        row
        for lines in fitting.values() or sorted(sheets.values(), key=len)[-1:]
        for row in _rows_below_header(lines, columns, delimited=False)
    ]


def _has_several_cells(line: _Line) -> bool:
    return sum(not is_blank(cell) for cell in line.cells) > 1


def _sheet_lines(sheet: Any) -> Iterator[_Line]:
    sheet.reset_dimensions()  # the stated size is often wrong, in either direction
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_shown_value(cell) for cell in row]
        if not all(map(is_blank, cells)):
            yield _Line(f"sheet {sheet.title!r}, row {number}", cells)


def _shown_value(cell: Any) -> Any:
    """As in a CSV file: 7 in the format 000 is "007", and 0.15 as a percentage is "15%"."""
    value = cell.value
    # A % in quotes or after a backslash is only printed, and does not multiply by 100.
    if type(value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
        return f"{100 * value:.15g}%"
    if type(value) is float and not value.is_integer():
        value = float(f"{value:.15g}")  # Excel shows 15 digits of the 17 that it saves
    if type(value) is int or (type(value) is float and value.is_integer()):
        digits = cell.number_format or ""
        return str(int(value)).zfill(len(digits) if set(digits) == {"0"} else 0)
    if isinstance(value, str):
        return value.replace("_x000D_\n", "\n").replace("\r\n", "\n")
    return value


def _parquet_rows(content: bytes, columns: Sequence[Column]) -> list[Row]:
    import pyarrow.parquet

    with parsing("Parquet"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        header = file.schema_arrow.names
        groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    names = {key: header[place] for key, place in choose_columns(header, columns).items()}
    # Repeated values pack into almost nothing, so the stated size is only a first check.
    stated = sum(max(group.total_byte_size, 8 * group.num_rows) for group in groups)
    limits.check_size(stated, limits.MAX_UNPACKED_BYTES, "it unpacks to")
    rows: list[Row] = []
    unpacked = 0
    with parsing("Parquet"):
        for batch in file.iter_batches(batch_size=64, columns=sorted(set(names.values()))):
            unpacked += batch.nbytes
            limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "it unpacks to at least")
            for record in batch.to_pylist():
                cells = {key: record[name] for key, name in names.items()}
                rows.append(Row(f"row {len(rows) + 1}", cells))
    return [row for row in rows if not all(map(is_blank, row.cells.values()))]


def json_rows(value: Any, columns: Sequence[Column]) -> list[Row]:
    """Rows from a list of objects, bare or wrapped, or from an object of columns."""
    rows = []
    names_for: dict[tuple[str, ...], dict[str, str]] = {}
    optional = [column._replace(required=False) for column in columns]
    for number, record in enumerate(_records(value, columns), 1):
        if not isinstance(record, dict):
            raise ValueError(f"record {number} is {record!r:.40}; expected an object with keys")
        header = tuple(record)
        if header not in names_for:
            places = choose_columns(header, optional)
            names_for[header] = {key: header[place] for key, place in places.items()}
        if not all(map(is_blank, record.values())):
            cells = {key: record[name] for key, name in names_for[header].items()}
            rows.append(Row(f"record {number}", cells))
    if rows:
        choose_columns(list(dict.fromkeys(name for keys in names_for for name in keys)), columns)
    found = {key for names in names_for.values() for key in names}
    blank = {column.key: None for column in columns if column.key in found}
    return [Row(row.place, blank | row.cells) for row in rows]


def _records(value: Any, columns: Sequence[Column]) -> Iterable[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    fields = list(value.values())
    if has_required(find_columns(list(value), columns), columns):
        if all(isinstance(field, dict) for field in fields):  # what DataFrame.to_json writes
            labels = dict.fromkeys(label for field in fields for label in field)
            return [{name: value[name].get(label) for name in value} for label in labels]
        if all(isinstance(field, list) for field in fields) and len(set(map(len, fields))) == 1:
            records = [dict(zip(value, row, strict=True)) for row in zip(*fields, strict=True)]
            if not any(isinstance(cell, dict) for cell in fields[0]):
                return records
    wrapped = [
        field
        for field in fields
        if isinstance(field, list) and field and isinstance(field[0], dict)
        if has_required(find_columns(list(field[0]), columns), columns)
    ]
    if len(wrapped) > 1:
        raise ValueError("it holds several lists that could be the table; keep one in each file")
    return wrapped[0] if wrapped else [value]
