"""The reader for users' tables: delimited or aligned text, ARFF, and xlsx, ods or xls workbooks."""

from passo.importers.cells import DecimalMark, Value
from passo.importers.columns import Column
from passo.importers.options import ReadOptions
from passo.importers.report import Note, ReadReport
from passo.importers.sheet import Sheet, read_sheet

__all__ = ["Column", "DecimalMark", "Note", "ReadOptions", "ReadReport", "Sheet", "Value", "read_sheet"]
