"""Writes the files in `fixtures` with the libraries that people write such files with.

pip install pandas pyarrow polars openpyxl xlsxwriter
python crates/xai-datasets/tests/make_fixtures.py
"""

import datetime as dt
import shutil
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

FOLDER = Path(__file__).parent / "fixtures"


def loans() -> pd.DataFrame:
    """The columns of the model `xgboost-categorical` among the tests of xai-models, and two more."""
    random, rows = np.random.default_rng(0), 40
    table = pd.DataFrame(
        {
            "case": [f"{row:03}" for row in range(rows)],
            "age": random.normal(size=rows).round(3),
            "city": random.choice(["Bern", "Oslo", "Zürich"], rows),
            "job": pd.Categorical(random.choice(["baker", "smith", "clerk", "nurse"], rows)),
            "branch": random.choice([1, 7, -4, 30], rows),
            "debt": random.normal(size=rows).round(2),
            "day": pd.date_range("2024-02-20", periods=rows),
        }
    )
    table.loc[[3, 17], "age"] = np.nan
    table.loc[[3, 30], "job"] = np.nan
    return table


def write_loans(table: pd.DataFrame) -> None:
    """The same table in every format."""
    table.to_csv(FOLDER / "loans.csv", index=False)
    table.to_csv(FOLDER / "loans.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    table.to_csv(FOLDER / "loans-utf16.tsv", index=False, sep="\t", encoding="utf-16")
    table.to_csv(FOLDER / "loans-1252.csv", index=False, encoding="cp1252")
    table.to_parquet(FOLDER / "loans-pandas.parquet")
    pl.from_pandas(table).write_parquet(FOLDER / "loans-polars.parquet")
    arrow = pa.Table.from_pandas(table).replace_schema_metadata()
    pq.write_table(
        arrow,
        FOLDER / "loans-groups.parquet",
        row_group_size=15,
        compression="gzip",
        data_page_version="2.0",
        use_dictionary=False,
        write_page_checksum=True,
    )
    spark = FOLDER / "loans-spark"
    spark.mkdir()
    (spark / "_SUCCESS").touch()
    for part, rows in enumerate([arrow[:25], arrow[:0], arrow[25:]]):
        pq.write_table(rows, spark / f"part-{part}.snappy.parquet", flavor="spark")
    with pd.ExcelWriter(FOLDER / "loans.xlsx", engine="openpyxl") as book:
        table.to_excel(book, sheet_name="Loans", index=False, startrow=3, startcol=1)
        book.sheets["Loans"]["B1"] = "Loans of the spring"
        book.sheets["Loans"].merge_cells("B1:F1")
        book.book.create_sheet("Read me", 0)["A1"] = "Generated data"


def write_types() -> None:
    """A value and a null of each of Parquet's types. The tests know their spellings."""
    noon = dt.datetime(1969, 12, 31, 12, 0, 1, 500_000)
    values = {
        "boolean": (True, pa.bool_()),
        "int8": (-7, pa.int8()),
        "int64": (2**53 + 1, pa.int64()),
        "uint32": (2**32 - 1, pa.uint32()),
        "uint64": (2**64 - 1, pa.uint64()),
        "half": (np.float16(1.5), pa.float16()),
        "single": (0.1, pa.float32()),
        "double": (1.234, pa.float64()),
        "decimal": (Decimal("-0.050"), pa.decimal128(5, 3)),
        "wide decimal": (Decimal("12345678901234567890.12"), pa.decimal256(50, 2)),
        "date": (dt.date(2000, 2, 29), pa.date32()),
        "time": (dt.time(9, 30), pa.time32("ms")),
        "fine time": (dt.time(23, 59, 59, 1), pa.time64("us")),
        "timestamp": (noon, pa.timestamp("ns")),
        "utc": (dt.datetime(2024, 5, 1), pa.timestamp("ms", "UTC")),
        "uuid": (uuid.UUID(int=255).bytes, pa.uuid()),
        "text": ("", pa.string()),
        "null": (None, pa.null()),
        "bytes": (b"\xff", pa.binary()),
        "list": ([1, 2], pa.list_(pa.int8())),
        "struct": ({"a": 1, "b": 2}, pa.struct([("a", pa.int8()), ("b", pa.int8())])),
        "last": (5, pa.int8()),
    }
    table = pa.table(
        {name: pa.array([value, None], kind) for name, (value, kind) in values.items()}
    )
    pq.write_table(table, FOLDER / "types.parquet", store_schema=False, write_statistics=False)
    pq.write_table(
        table.select(["decimal", "timestamp", "last"]),
        FOLDER / "types-spark.parquet",
        use_deprecated_int96_timestamps=True,
        store_decimal_as_integer=True,
    )
    pq.write_table(table.select(["last"]), FOLDER / "brotli.parquet", compression="brotli")


def write_indices() -> None:
    table = pd.DataFrame({"debt": [0.5, 1.5, 2.5]})
    table.set_axis([7, 3, 5]).to_parquet(FOLDER / "index-stored.parquet")
    table.set_axis(pd.RangeIndex(10, 4, -2, name="case")).to_parquet(FOLDER / "index-range.parquet")
    levels = pd.MultiIndex.from_arrays([["A", "A", "B, C"], [1, 2, 1]], names=["client", "loan"])
    table.set_axis(levels).to_parquet(FOLDER / "index-levels.parquet")
    table.set_axis(levels).to_excel(FOLDER / "index-levels.xlsx", engine="openpyxl")


def write_workbooks() -> None:
    with xlsxwriter.Workbook(FOLDER / "kept.xlsx") as book:
        sheet = book.add_worksheet("May")
        sheet.write_row(0, 0, ["when", "debt", "grade"])
        sheet.write_column(1, 1, [1.234, "2,5", None, None, None, 7])
        sheet.write_column(1, 2, ["a", "b", "a", "b", "c"])
        sheet.write_formula("B4", "=1+2", None, 3)
        sheet.write_formula("B5", "=NA()", None, "#N/A")
        sheet.write_formula("B6", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C7", "=#REF!", None, "#REF!")
        moments = {
            "d/m/yy": dt.date(2024, 5, 1),
            "d/m/yy h:mm": dt.datetime(2024, 5, 1, 9, 30),
            "h:mm": dt.time(9, 30),
            "[h]:mm": dt.timedelta(hours=36),
        }
        for row, (shown, moment) in enumerate(moments.items(), 1):
            sheet.write_datetime(row, 0, moment, book.add_format({"num_format": shown}))
        june = book.add_worksheet("June")
        for row, cells in enumerate([["debt", "grade"], ["=1+1", "a"], ["=2+2", "b"]]):
            june.write_row(row, 0, cells)
        june.write("B6", "Source: generated")
    book = openpyxl.Workbook()
    for values in [["debt", "grade"], [1, "a"], ["=A2+1", "b"], [3, None]]:
        book.active.append(values)
    book.active.merge_cells("A4:B4")
    book.save(FOLDER / "uncalculated.xlsx")


def write_expanding() -> None:
    """Small files that stand for far more than the limits."""
    cells = pa.table({"text": [" " * (600 << 20)]})
    options = {"compression": "zstd", "write_statistics": False, "use_dictionary": False}
    pq.write_table(cells, FOLDER / "huge-page.parquet", **options)


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    write_loans(loans())
    write_types()
    write_indices()
    write_workbooks()
    write_expanding()
