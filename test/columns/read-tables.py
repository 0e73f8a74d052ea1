"""Prints a line of JSON for each path on standard input: the rows that pyarrow and DuckDB find in that file.

A value is spelled after its Arrow type alone, with that type's name, so that "7" cannot pass for 7.
"""
import json
import struct
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

NANOSECONDS = {"ms": 10**6, "us": 10**3, "ns": 1}


def spell(scalar):
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(kind):
        return {field.name: spell(scalar[field.name]) for field in kind}
    if pa.types.is_list(kind):
        return [spell(element) for element in scalar.values]
    if pa.types.is_timestamp(kind):
        return f"time {scalar.value * NANOSECONDS[kind.unit]}"
    value = scalar.as_py()
    if pa.types.is_decimal(kind):
        assert len(value.as_tuple().digits) <= kind.precision
        return "decimal " + f"{value:f}".rstrip("0").rstrip(".")
    if pa.types.is_floating(kind):
        return "float " + ("NaN" if value != value else struct.pack(">d", value).hex())
    if pa.types.is_binary(kind):
        return f"bytes {value.hex()}"
    if pa.types.is_integer(kind):
        return f"int {value}"
    return value if pa.types.is_boolean(kind) else f"text {value}"


def rows_of(table):
    table.validate(full=True)
    return [{name: spell(table[name][row]) for name in table.column_names} for row in range(len(table))]


def read(path):
    if path.endswith(".parquet"):
        return {"pyarrow": pq.read_table(path), "DuckDB": duckdb.read_parquet(path).to_arrow_table()}
    with open(path, "rb") as file:
        data = file.read()
    is_file = data.startswith(b"ARROW1")
    streamed = pa.ipc.open_stream(data[8:] if is_file else data).read_all()
    table = pa.ipc.open_file(data).read_all() if is_file else streamed
    assert (streamed.schema, len(streamed)) == (table.schema, len(table))
    return {"pyarrow": table, "DuckDB": duckdb.from_arrow(table).to_arrow_table()}


for line in sys.stdin:
    try:
        print(json.dumps({reader: rows_of(table) for reader, table in read(line.strip()).items()}))
    except Exception as error:
        raise RuntimeError(line) from error
