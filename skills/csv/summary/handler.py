import csv
import io
import math
from typing import Any


def describe(name: str, cells: list[str]) -> dict[str, Any]:
    column: dict[str, Any] = {"name": name, "filled": len(cells)}
    try:
        numbers = [float(cell) for cell in cells]
    except ValueError:
        return column
    if numbers and all(map(math.isfinite, numbers)):
        column.update(min=min(numbers), max=max(numbers), mean=math.fsum(numbers) / len(numbers))
    return column


def execute(table: str, delimiter: str = ",") -> dict[str, Any]:
    lines = [row for row in csv.reader(io.StringIO(table), delimiter=delimiter) if row]
    header, rows = (lines[0], lines[1:]) if lines else ([], [])
    columns = [
        describe(name, [row[index] for row in rows if index < len(row) and row[index].strip()])
        for index, name in enumerate(header)
    ]
    return {"rows": len(rows), "columns": columns}
