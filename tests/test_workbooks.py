"""`POST /api/tables` on xlsx, xls and ods workbooks."""

import datetime
import io
import random
import zipfile

import pytest
import xlwt

from passo.i18n import InputError
from passo.importers import read_sheet
from tests.table_files import create_xlsx, create_zip, post_table, read_error, read_table

DATA = [["x", "k"], [1.5, "a"], [2, "b"], [3, "a"]]
OTHER_DATA = [["z", "w"], [7, 8], [9, 10]]
DICTIONARY = [["variable", "meaning"], ["x", "a length"], ["k", "a kind"]]


def create_xls(sheets, edit_workbook=None):
    workbook, file = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.add_sheet(name)
        for row_index, row in enumerate(rows):
            for column_index, value in enumerate(row):
                style = xlwt.easyxf(num_format_str="DD/MM/YY" if isinstance(value, datetime.date) else "")
                sheet.write(row_index, column_index, value, style)
    if edit_workbook:
        edit_workbook(workbook)
    workbook.save(file)
    return file.getvalue()


def format_ods_cell(value, attributes=""):
    if isinstance(value, bool):
        attributes += f' office:value-type="boolean" office:boolean-value="{str(value).lower()}"'
    elif isinstance(value, datetime.date):
        attributes += f' office:value-type="date" office:date-value="{value}"'
    elif not isinstance(value, str):
        attributes += f' office:value-type="float" office:value="{value}"'
    return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"


def create_ods(sheets):
    """A row is a list of values, or XML."""
    tables = ""
    for name, rows in sheets.items():
        tables += f'<table:table table:name="{name}">'
        for row in rows:
            if not isinstance(row, str):
                row = f"<table:table-row>{''.join(map(format_ods_cell, row))}</table:table-row>"
            tables += row
        tables += "</table:table>"
    return create_zip({"content.xml": f"<office:document-content>{tables}</office:document-content>"})


def create_raw_xlsx(rows_xml, strings_xml="", prolog=""):
    with zipfile.ZipFile(io.BytesIO(create_xlsx({"Data": DATA}))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet1.xml"] = f"{prolog}<worksheet><sheetData>{rows_xml}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f"<sst>{strings_xml}</sst>"
    return create_zip(members)


parametrize_formats = pytest.mark.parametrize("create_workbook", [create_xlsx, create_xls, create_ods])


@parametrize_formats
def test_reads_each_type_of_cell(client, create_workbook):
    rows = [["n", "day", "flag", "text"], [0.125, datetime.date(2024, 2, 29), True, "São Paulo"]]
    assert read_table(client, create_workbook({"Data": rows})) == {
        "columns": rows[0],
        "rows": [[0.125, "2024-02-29", "TRUE", "São Paulo"]],
    }


@parametrize_formats
@pytest.mark.parametrize("first_sheet", [[["Collected in May."], ["Do not edit."]], DICTIONARY, []])
def test_chooses_and_names_the_data_sheet(client, create_workbook, first_sheet):
    response = post_table(client, create_workbook({"First": first_sheet, "Second": DATA}))
    assert response["rows"] == DATA[1:]
    assert response["notes"][0] == "The sheet “Second” is read. Other sheets: First."


@parametrize_formats
def test_the_sheet_option_chooses_a_sheet(client, create_workbook):
    content = create_workbook({"One": DATA, "Two": OTHER_DATA})
    assert read_table(client, content)["columns"] == DATA[0]
    assert read_table(client, content, "sheet=Two")["columns"] == OTHER_DATA[0]
    assert "Its sheets are: One, Two." in read_error(client, content, "sheet=Three")["message"]


@pytest.mark.parametrize(("second_sheet", "expected"), [(OTHER_DATA, OTHER_DATA), (DICTIONARY, DATA)])
def test_the_active_sheet_is_chosen_if_it_holds_data(client, second_sheet, expected):
    content = create_xlsx({"One": DATA, "Two": second_sheet}, lambda book: setattr(book, "active", 1))
    assert read_table(client, content)["rows"] == expected[1:]


HIDDEN_ODS_ROW = (
    f'<table:table-row table:visibility="filter">{format_ods_cell(2)}{format_ods_cell("b")}</table:table-row>'
)
HIDDEN_ROWS = {
    "xlsx": create_xlsx({"Data": DATA}, lambda book: setattr(book["Data"].row_dimensions[3], "hidden", True)),
    "xls": create_xls({"Data": DATA}, lambda book: setattr(book.get_sheet(0).row(2), "hidden", True)),
    "ods": create_ods({"Data": [*DATA[:2], HIDDEN_ODS_ROW, DATA[3]]}),
}


@pytest.mark.parametrize("file_format", HIDDEN_ROWS)
def test_hidden_rows_are_reported_and_can_be_skipped(client, file_format):
    response = post_table(client, HIDDEN_ROWS[file_format])
    assert response["rows"] == DATA[1:]
    assert "Lines that are hidden in the sheet are included: 3." in response["notes"]
    assert read_table(client, HIDDEN_ROWS[file_format], "hidden=skip")["rows"] == [DATA[1], DATA[3]]


def test_formulas_with_no_stored_result_are_reported(client):
    expected = "Formulas with no stored result, first on line 2: 2."
    notes = post_table(client, create_xlsx({"Data": [["x", "y"], [1, "=A2*2"], [2, "=A3*2"]]}))["notes"]
    assert expected in notes[1]
    assert expected in read_error(client, create_xlsx({"Data": [["x", "y"], ["=1", "=2"]]}))["message"]
    row = f'<table:table-row>{format_ods_cell(1)}<table:table-cell table:formula="of:=1" table:number-columns-repeated="1"/></table:table-row>'
    assert expected in post_table(client, create_ods({"Data": [["x", "y"], row, row]}))["notes"][1]


def test_reads_rich_text_inline_strings_and_stored_results(client):
    strings = "<si><r><t>a </t></r>\n<r><t>b</t></r><rPh><t>guide</t></rPh></si>"
    rows = (
        '<row><c t="s"><v>0</v></c><c t="inlineStr"><v>y</v><is><t>y</t></is></c></row>'
        '<row><c><f>1+1</f><v>2</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>'
        '<row><c t="str"><f>""</f><v></v></c><c r="B3"><v>1E-3</v></c></row>'
    )
    response = post_table(client, create_raw_xlsx(rows, strings))
    assert (response["columns"], response["rows"]) == (["a b", "y"], [[2, None], [None, 0.001]])
    assert not any("no stored result" in note for note in response["notes"])


def test_reads_repeated_cells_and_ignores_comments_in_ods(client):
    text = "<office:annotation><text:p>comment</text:p></office:annotation><text:p>a<text:s/><text:span>b</text:span>c</text:p>"
    cells = (
        format_ods_cell(5, 'table:number-columns-repeated="2"')
        + f"<table:table-cell>{text}</table:table-cell>"
    )
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [
        ["x", "y", "z"],
        f'<table:table-row table:number-rows-repeated="2">{cells}{empty}</table:table-row>',
        f'<table:table-row table:number-rows-repeated="1048000">{empty}</table:table-row>',
    ]
    assert read_table(client, create_ods({"Data": rows}))["rows"] == [[5, 5, "a bc"]] * 2


def test_a_distant_cell_is_ignored_and_reported(client):
    response = post_table(
        client, create_xlsx({"Data": DATA}, lambda book: book["Data"].cell(1_000_000, 16_000, 1))
    )
    assert response["rows"] == DATA[1:]
    assert "Cells far to the right of the table are ignored" in response["notes"][1]


SHARED_ROW = "<row>" + '<c t="s"><v>0</v></c>' * 10 + "</row>"
LONG_TEXT = "a" * 32_760
REPEATED_ROW = (
    f'<table:table-row table:number-rows-repeated="999999999">{format_ods_cell(1)}</table:table-row>'
)
EXPANSIONS = {
    "long shared string": (lambda: create_raw_xlsx(SHARED_ROW * 2000, f"<si><t>{LONG_TEXT}</t></si>"), "characters in total"),
    "long shared string in xls": (lambda: create_xls({"Data": [[LONG_TEXT] * 10] * 100}), "characters in total"),
    "many shared strings": (lambda: create_raw_xlsx(SHARED_ROW, "<si><t>a</t></si>" * 10**6), "distinct texts"),
    "long cell": (lambda: create_raw_xlsx(SHARED_ROW, f"<si><t>{LONG_TEXT * 2}</t></si>"), "has a cell of more than"),
    "repeated rows": (lambda: create_ods({"Data": [REPEATED_ROW]}), "000 rows"),
    "deep nesting": (lambda: create_raw_xlsx("<a>" * 10**6), "too large"),
    "long tag": (lambda: create_raw_xlsx(f'<row a="{"a" * 10**7}"/>'), "too large"),
    "entities": (lambda: create_raw_xlsx("&a;", prolog='<!DOCTYPE x [<!ENTITY a "b">]>'), "not a CSV"),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPANSIONS)
def test_a_small_file_that_expands_is_rejected(client, name):
    create_content, expected = EXPANSIONS[name]
    assert expected in read_error(client, create_content())["message"]


@parametrize_formats
def test_a_damaged_workbook_gives_a_table_or_an_input_error(create_workbook):
    content, rng = create_workbook({"Data": DATA}), random.Random(0)
    with pytest.raises(InputError):
        read_sheet(content[:100])
    for _attempt in range(5 if create_workbook is create_xls else 100):
        damaged = bytearray(content)
        damaged[rng.randrange(8, len(content))] ^= 0xFF
        try:
            assert read_sheet(bytes(damaged)).columns
        except InputError as error:
            assert error.message  # noqa: PT017


@pytest.mark.parametrize("file_format", ["xlsx", "xls", "ods"])
def test_a_vertically_merged_cell_fills_its_rows(client, file_format):
    rows = [["group", "x"], ["a", 1], ["", 2], ["", 3], ["b", 4]]
    if file_format == "xlsx":
        content = create_xlsx({"Data": rows}, lambda workbook: workbook["Data"].merge_cells("A2:A3"))
    elif file_format == "xls":
        content = create_xls(
            {"Data": rows}, lambda workbook: workbook.get_sheet(0).merged_ranges.append((1, 2, 0, 0))
        )
    else:
        cells = format_ods_cell("a", 'table:number-rows-spanned="2"') + format_ods_cell(1)
        content = create_ods({"Data": [rows[0], f"<table:table-row>{cells}</table:table-row>", *rows[2:]]})
    response = post_table(client, content)
    assert response["rows"] == [["a", 1], ["a", 2], [None, 3], ["b", 4]]
    assert "The value of a merged cell is repeated in each row that it spans: lines 3." in response["notes"]
