"""`POST /api/tables` on text files: the guesses, their notes and their overrides."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.i18n import InputError
from passo.importers import read_sheet
from tests.table_files import create_xlsx, create_zip, post_table, read_error, read_table

EXPECTED_TABLE = {
    "columns": ["região", "área", "preço"],
    "rows": [["São Paulo", 1234.5, 3], ["NA", -0.25, None], ["None", 80, 12000]],
}
ENGLISH_CSV = 'região,área,preço\nSão Paulo,"1,234.5",3\nNA,-0.25,\nNone,80,"12,000"\n'
BRAZILIAN_CSV = "região;área;preço\r\nSão Paulo;1.234,5;3\r\nNA;-0,25;\r\nNone;80;12.000\r\n"


FILE_VARIANTS = {
    "english": ENGLISH_CSV.encode(),
    "bom": ENGLISH_CSV.encode("utf-8-sig"),
    "windows-1252": BRAZILIAN_CSV.encode("cp1252"),
    "utf-16 tabs": BRAZILIAN_CSV.replace(";", "\t").encode("utf-16"),
    "sep": ("sep=;\r\n" + BRAZILIAN_CSV).encode(),
    "old mac": BRAZILIAN_CSV.replace("\n", "").encode(),
    "title": ("Vendas, por região;;\r\n;;\r\n" + BRAZILIAN_CSV + ";;\r\nFonte: IBGE;;\r\n").encode(),
    "empty rows": BRAZILIAN_CSV.replace("\r\n", "\r\n\r\n;;\r\n").encode(),
    "spaces": BRAZILIAN_CSV.replace(";", " ; ").encode(),
    "margin": "".join(f";{line};\n" for line in BRAZILIAN_CSV.splitlines()).encode(),
    "money": BRAZILIAN_CSV.replace(";3", ";R$ 3,00").replace("-0,25;", "−25%;#N/D").encode(),
    "xlsx": create_xlsx({"Plan1": [["Vendas"], [], EXPECTED_TABLE["columns"], *EXPECTED_TABLE["rows"]]}),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_each_encoding_and_dialect_gives_the_same_table(client, variant):
    assert read_table(client, FILE_VARIANTS[variant]) == EXPECTED_TABLE


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("1,5;2,5\n3,5;4", ["A", "B"], [[1.5, 2.5], [3.5, 4]]),
        ("5.1,setosa\n4.9,setosa", ["A", "B"], [[5.1, "setosa"], [4.9, "setosa"]]),
        ("nota\n7,5\n8", ["nota"], [[7.5], [8]]),
        (",x\n0,1.125\n1,2", ["A", "x"], [[0, 1.125], [1, 2]]),
        ("x,x,code\n1,2,007", ["x", "x (2)", "code"], [[1, 2, "007"]]),
        ('x,note\n1,"two\nlines"\n2', ["x", "note"], [[1, "two\nlines"], [2, None]]),
    ],
)
def test_reads_headerless_single_column_and_ragged_tables(client, text, columns, rows):
    assert read_table(client, text) == {"columns": columns, "rows": rows}


def test_an_ambiguous_number_requires_the_decimal_option(client):
    response = client.post("/api/tables", content="x;y\n1;1.234\n")
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, "decimal")
    assert "“1.234” on line 2" in response.text
    assert client.post("/api/tables?decimal=comma", content="x;y\n1;1.234\n").json()["rows"] == [[1, 1234]]


INVALID_FILES = {
    "no rows": b"x,y\n",
    "no rows of data": b"",
    "not a CSV": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
    "Save it in one": create_zip({"notes.txt": "hello"}),
    "too large": create_zip({"xl/sharedStrings.xml": b" " * 70_000_000}),
    "Line 3 has 3 cells": b"x,y\n1,2\n3,4,5\n6,7\n",
    "Line 2 has a cell of more than": b"x,y\n1," + b"a" * 8_000_000,
    "Line 3 has a cell of more than": b"x,y\n1,2\n1," + b"a" * 40_000,
    "mark near line 2 is never": b'x,y\n1,"a\n' + b"2,some more text\n" * 9000,
    "write NA for a missing value": b"x  y  z\n1  2  3\n4     6\n7  8  9\n",
    "or paste its cells": b'[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]',
    "2 values, but this ARFF file declares 1": b"@relation r\n@attribute x real\n@data\n1,2\n",
    "Line 2 has 4 cells": b"x,y\n1,5,2,5\n3,5,4,5\n",
    "has no rows": b",,\n,,\n",
    "never closed": b'x,y\n1,"a\n2,b\n',
    "more than 10\N{NARROW NO-BREAK SPACE}000 rows": b"x,y\n" + b"1,2\n" * 10_001,
    "more than 100 columns": b"1," * 101 + b"1\n",
}


@pytest.mark.parametrize("expected_message", INVALID_FILES)
def test_an_error_message_states_the_cause(client, expected_message):
    response = client.post("/api/tables", content=INVALID_FILES[expected_message])
    assert response.status_code == 422
    assert expected_message in response.json()["detail"][0]["message"]


def test_accepts_a_large_table_and_rejects_an_oversized_file(client):
    header = ",".join(f"c{index}" for index in range(50))
    content = header + ("\n" + ",".join(["1.5"] * 50)) * 5000
    assert len(post_table(client, content)["rows"]) == 5000
    assert client.post("/api/tables", content=b"1" * 9 * 2**20).status_code == 413


XY = (["x", "y"], [[1.5, 2], [3, 4.5], [5, 6]])
LAYOUT_CASES = {
    "total": ("a;x\np;1\nq;2-\nTotal;-1\n", ["a", "x"], [["p", 1], ["q", -2]]),
    "total and source": ("a;x\np;1\nq;2\nTotal;3\nFonte: exemplo\n", ["a", "x"], [["p", 1], ["q", 2]]),
    "total and plain note": ("a;x\np;1\nq;2\nTotal;3\nmade by hand\n", ["a", "x"], [["p", 1], ["q", 2]]),
    "source with a comma": ("x,y\n1.5,2\n3,4.5\n5,6\nSource: IBGE, 2020\n", *XY),
    "unlabelled total": ("a,x,y\np,1,2\nq,2,3\nr,4,4\n,7,9\n", ["a", "x", "y"], [["p", 1, 2], ["q", 2, 3], ["r", 4, 4]]),
    "total and mean": ("a;x\np;1\nq;2\nr;4\nTotal;7\nMédia;2,33\n", ["a", "x"], [["p", 1], ["q", 2], ["r", 4]]),
    "category like a total": ("a;x\nalta;1\nbaixa;2\nalta;4\nmédia;9\n", ["a", "x"], [["alta", 1], ["baixa", 2], ["alta", 4], ["média", 9]]),
    "last row with only a name": ("a,x\np,1\nq,2\nr,\n", ["a", "x"], [["p", 1], ["q", 2], ["r", None]]),
    "title of two cells": ("Notas;2024;\naluno;p1;p2\nA;7,5;8\nB;6;9\n", ["aluno", "p1", "p2"], [["A", 7.5, 8], ["B", 6, 9]]),
    "title as wide as the table": ("Notas;2024\nx;y\n1,5;2\n3;4,5\n5;6\n", *XY),
    "title with a comma": ("Results, second term\n\nx,y\n1.5,2\n3,4.5\n5,6\n", *XY),
    "comments": ("# measured today, twice\nx,y\n1.5,2\n# recalibrated\n3,4.5\n5,6\n", *XY),
    "units": ("x,y\n(m),kg\n1.5,2\n3,4.5\n5,6\n", *XY),
    "one unit": ("x,y\n,°C\n1.5,2\n3,4.5\n5,6\n", *XY),
    "repeated header": ("x,y\n1.5,2\n3,4.5\nx,y\n5,6\n", *XY),
    "code fence": ("```csv\nx,y\n1.5,2\n3,4.5\n5,6\n```\n", *XY),
    "markdown": ("| x | y |\n|:--|--:|\n| 1.5 | 2 |\n| 3 | 4.5 |\n| 5 | 6 |\n", *XY),
    "psql": (" x | y\n---+---\n1.5 | 2\n3 | 4.5\n5 | 6\n(3 rows)\n", *XY),
    "aligned": ("   x    y\n 1.5    2\n   3  4.5\n   5    6\n", *XY),
    "aligned with decimal commas": ("x y\n1,5 2\n3 4,5\n5 6\n", *XY),
    "aligned with a title": ("Some data of mine\n\nx y\n1.5 2\n3 4.5\n5 6\n", *XY),
    "numpy savetxt": ("# x y\n1.5e+00 2.0e+00\n3.0e+00 4.5e+00\n5.0e+00 6.0e+00\n", *XY),
    "numpy savetxt with commas": ("# x,y\n1.5,2\n3,4.5\n5,6\n", *XY),
    "aligned phrases": ("city name  area\nNew York    7.5\nLima        2\n", ["city name", "area"], [["New York", 7.5], ["Lima", 2]]),
    "spaces, then a tab": ('18.0   8   307.5\t"ford torino"\n15.0   6   350.0\t"buick"\n', list("ABCD"), [[18, 8, 307.5, "ford torino"], [15, 6, 350, "buick"]]),
    "doubled tabs": ("1.5\t2\t1\n3\t\t4.5\t1\n5\t6\t2\n", list("ABC"), [[1.5, 2, 1], [3, 4.5, 1], [5, 6, 2]]),
    "empty cell between tabs": ("x\ty\tz\n3\t\t1\n5\t6\t2\n", list("xyz"), [[3, None, 1], [5, 6, 2]]),
    "one column of names": ("city\nSão Paulo\nRio Branco\nLima\n", ["city"], [["São Paulo"], ["Rio Branco"], ["Lima"]]),
    "R write.table": ('"x" "k"\n"1" 1.5 "a b"\n"2" NA "c"\n', ["A", "x", "k"], [[1, 1.5, "a b"], [2, None, "c"]]),
    "R write.csv": ('"","x","k"\n"1",1.5,"a"\n"2",NA,NA\n', ["A", "x", "k"], [[1, 1.5, "a"], [2, None, None]]),
    "printed data frame": ("     x    y\n0  1.5  2.0\n1  3.0  NaN\n", ["A", "x", "y"], [[0, 1.5, 2], [1, 3, None]]),
    "pandas default names": (",0,1\n0,1.5,2.0\n1,3.0,4.5\n2,5.0,6.0\n", ["A", "0", "1"], [[0, 1.5, 2], [1, 3, 4.5], [2, 5, 6]]),
    "no header, round first row": ("0,1\n0.5,1.6\n1.0,2.7\n1.5,4.5\n", ["A", "B"], [[0, 1], [0.5, 1.6], [1, 2.7], [1.5, 4.5]]),
    "title over years": ("Table;IBGE;\nUF;2019;2020\nSP;1;2\nRJ;3;4\n", ["UF", "2019", "2020"], [["SP", 1, 2], ["RJ", 3, 4]]),
    "title over categories": ("Notas;2024;\nc;f;k\np;a;s\np;a;n\nq;b;s\n", list("cfk"), [list("pas"), list("pan"), list("qbs")]),
    "key and value titles": ("Turma:;A\nProfessor:;Z\nx;y\n1,5;2\n3;4,5\n5;6\n", *XY),
    "two cells under a total": ("a;x;y\np;1;1\nq;2;1\nTotal;3;2\nUpdated;2024\n", list("axy"), [["p", 1, 1], ["q", 2, 1]]),
    "errors in the first row": ("x;y\ns/d;#REF!\n1;2\n3;4\n", ["x", "y"], [["s/d", "#REF!"], ["1", "2"], ["3", "4"]]),
    "full-width digits": ("x,y\n１．５,2\n3,4.5\n5,6\n", *XY),
    "symbols in UTF-8": ("x;y\n½;±€ã", ["x", "y"], [["½", "±€ã"]]),
    "years as names": ("land,2019,2020\nPeru,1.5,2\nChile,3,4\n", ["land", "2019", "2020"], [["Peru", 1.5, 2], ["Chile", 3, 4]]),
    "no header, categories": ("sol,fraco\nsol,forte\nchuva,fraco\n", ["A", "B"], [["sol", "fraco"], ["sol", "forte"], ["chuva", "fraco"]]),
    "no header, names": ("cat,1,mammal\nhen,0,bird\nant,1,insect\n", list("ABC"), [["cat", 1, "mammal"], ["hen", 0, "bird"], ["ant", 1, "insect"]]),
    "no header, dates": ("2024-01-01,a\n2024-01-02,b\n", ["A", "B"], [["2024-01-01", "a"], ["2024-01-02", "b"]]),
    "no header, missing first": ("?,1,\n2,3,a\n4,5,a\n", list("ABC"), [[None, 1, None], [2, 3, "a"], [4, 5, "a"]]),
    "a name that is also a value": ("x,y\nlow,y\nlow,n\nhigh,y\n", ["x", "y"], [["low", "y"], ["low", "n"], ["high", "y"]]),
    "symbols in Windows-1252": ("x;y\n1±0,5;2×3\n2±0,5;3×3".encode("cp1252"), ["x", "y"], [["1±0,5", "2×3"], ["2±0,5", "3×3"]]),
    "ARFF": (
        "% about\n@RELATION r\n@attribute 'the sky' {sun, 'light rain'}\n@attribute t REAL\n@attribute k {0,1}\n"
        "@data\nsun, 1.125, 0 % first\n'light rain',?,1\n?,3,1,{2}\n{1 7, 2 1}\n",
        ["the sky", "t", "k"],
        [["sun", 1.125, "0"], ["light rain", None, "1"], [None, 3, "1"], ["sun", 7, "1"]],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUT_CASES)
def test_detects_the_layout_of_common_file_formats(client, name):
    content, columns, rows = LAYOUT_CASES[name]
    assert read_table(client, content) == {"columns": columns, "rows": rows}


def test_notes_report_each_guess_and_skipped_line(client):
    content = "Vendas\n\nregião;valor\nNorte;1,5\nSul;NA\nLeste;2\nTotal;3,5\nFonte: exemplo\n"
    assert post_table(client, content)["notes"] == [
        "The delimiter is the semicolon.",
        "Line 3 is the header.",
        "Line 1 is skipped as a title: “Vendas”.",
        "Line 7 is skipped as a total or another summary: “Total 3,5”.",
        "Line 8 is skipped as a note: “Fonte: exemplo”.",
        "“NA” is read as a missing value, first in row 2 of the column valor. Cells: 1.",
        "The decimal mark is the comma in: valor.",
        "Numeric columns: valor.",
        "Text columns: região.",
    ]
    assert post_table(client, content, "lang=pt-BR")["notes"][0] == "O delimitador é o ponto e vírgula."


@pytest.mark.parametrize(
    ("content", "query", "columns", "rows"),
    [
        ("x,y\n1,2", "header=no", ["A", "B"], [["x", "y"], ["1", "2"]]),
        ("1,2\n3,4", "header=yes", ["1", "2"], [[3, 4]]),
        ("7,5\n8,25", "delimiter=none", ["A"], [[7.5], [8.25]]),
        ("a;b,c\nd;e,f", "delimiter=comma", ["a;b", "c"], [["d;e", "f"]]),
        ("a,x\np,1\nq,2\nTotal,3", "skip=0", ["a", "x"], [["p", 1], ["q", 2], ["Total", 3]]),
        ("t,u\nv,w\nx,y\n1,2\n9,9\n3,4", "skip=1-2,5", ["x", "y"], [[1, 2], [3, 4]]),
        ("x,k\n1,NA\n-999.0,a\ns/d,b", "missing=NA&missing=-999&missing=s/d", ["x", "k"], [[1, None], [None, "a"], [None, "b"]]),
        ("x,k\n1,NA\nNA,EU", "literal=NA", ["x", "k"], [[1, "NA"], [None, "EU"]]),
        ("x,k\n07,1\n10,2", "type=x:number&type=k:text", ["x", "k"], [[7, "1"], [10, "2"]]),
    ],
)  # fmt: skip
def test_an_option_overrides_the_guess(client, content, query, columns, rows):
    assert read_table(client, content, query) == {"columns": columns, "rows": rows}


@pytest.mark.parametrize("query", ["header=maybe", "delimiter=x", "skip=3-1", "type=z:text", "type=k:number"])
def test_an_invalid_option_is_rejected(client, query):
    assert read_error(client, "x,k\n1,a", query)["field"] == query.partition("=")[0]


@pytest.mark.parametrize("token", ["NA", "?", "nan", "-", "#N/D"])
def test_a_token_in_a_numeric_column_is_also_missing_in_text_columns(client, token):
    rows = read_table(client, f"mass,sex\n30,male\n{token},{token}\n31,{token}\n25,female\n")["rows"]
    assert rows == [[30, "male"], [None, None], [31, None], [25, "female"]]


@pytest.mark.parametrize("token", ["NA", "?", "None"])
def test_a_token_in_text_columns_only_is_a_reported_value(client, token):
    response = post_table(client, f"x,k\n1,a\n2,{token}\n")
    assert response["rows"][1] == [2, token]
    assert any(f"“{token}” in the column k is read as a value" in note for note in response["notes"])


@given(
    st.text("ab1.,;\t \"'|#-\n%{}?", max_size=60),
    st.sampled_from(["", "@relation r\n@attribute a real\n@data\n"]),
)
def test_any_text_gives_a_rectangular_table_or_an_input_error(text, prefix):
    try:
        sheet = read_sheet((prefix + text).encode())
    except InputError:
        return
    assert {len(column.values) for column in sheet.columns} == {len(sheet.line_numbers)}


def test_rows_between_two_unmatched_quotation_marks_are_reported(client):
    notes = post_table(client, 'a,b\n1,"x\n2,y\n3,"z\n4,w\n')["notes"]
    assert "A quoted cell on line 2 spans several lines" in notes[1]


GRADES_CSV = "name;a;b\nAna;2;1\nBia;4;5\nCaio;6;3\nDavi;8;7\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Média;5;4\nDesvio padrão;2,58;2,58\n",
        "Mean;5;4\nMax;8;7\nMin;2;1\n",
        "\nStd. dev.;2,24;2,24\n",
        "Mediana;5;4\nSource: a survey\n",
        "Média da turma;5,5;4,5\nMáximo;9;9\n",
    ],
)
def test_summary_rows_are_skipped(client, footer):
    assert read_table(client, GRADES_CSV + footer) == read_table(client, GRADES_CSV)


@pytest.mark.parametrize("footer", ["", "Mean;5;4\n"])
def test_a_name_like_a_statistic_is_data_and_is_reported(client, footer):
    response = post_table(client, GRADES_CSV + "Max;5;4\n" + footer)
    assert response["rows"][-1] == ["Max", 5, 4]
    assert any(note.startswith("Line 6, “Max”, is read as data") for note in response["notes"])


def test_a_first_line_whose_words_recur_in_another_case_is_data(client):
    assert read_table(client, "YES,LOW\nno,low\nyes,high\nno,high\nyes,low\n")["rows"][0] == ["YES", "LOW"]


def test_a_first_line_whose_words_all_recur_is_data(client):
    content = "low,more,no\nhigh,2,yes\nlow,4,no\nhigh,more,no\nlow,2,yes\n"
    assert read_table(client, content)["rows"][0] == ["low", "more", "no"]


@pytest.mark.parametrize("labels", [["+", "-", "+"], ["+", "-", "o"], ["yes", "-", "yes"]])
def test_a_dash_that_is_a_category_is_kept_although_a_numeric_column_uses_it(client, labels):
    content = "x,c\n-,{}\n2,{}\n3,{}\n".format(*labels)
    assert read_table(client, content)["rows"] == [[None, labels[0]], [2, labels[1]], [3, labels[2]]]


def test_a_number_sign_that_is_part_of_a_name_is_kept(client):
    assert read_table(client, "# of rooms,area\n2,50\n3,70\n")["columns"] == ["# of rooms", "area"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,5\n2,3\n8,25\n", "“1,5” is read as two columns."),
        ("a;rate\n1;10%\n2;15\n", "“10%” is divided by 100, but “15” in row 2 is not."),
    ],
)
def test_an_ambiguous_reading_is_reported(client, content, expected):
    assert expected in " ".join(post_table(client, content)["notes"])
