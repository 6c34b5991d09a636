"""Row files as people export them: the right values, or a message that names the cause."""

import csv
import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from deskhand.core.errors import UsageError
from deskhand.rows.grid import Unclear
from deskhand.rows.number_formats import format_cell
from deskhand.rows.table import Reading, read_table

PARAMS = {"first_name": None, "zip": None}
PLAIN = "first_name,zip\nZoë,02134\nAda,10115\n"
RIGHT = [("Zoë", "02134"), ("Ada", "10115")]


def read(data, params=PARAMS, fixed=(), **reading):
    Path("rows").write_bytes(data.encode() if isinstance(data, str) else data)
    return [
        tuple(row.values.values()) for row in read_table(Path("rows"), params, Reading(**reading), fixed=fixed).rows
    ]


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.replace(",", separator) for separator in (",", ";", "\t", "|", " , ")),
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\n,\n", ",\n")),
        "Customers, by region\nExported,2026-01-05\n\n" + PLAIN,
        "Kunden;\n" + PLAIN.replace(",", ";"),
        "sep=:\n" + PLAIN.replace(",", ":"),
        f"```csv\n{PLAIN}```\n",
        ' First Name ,"ZIP:"\nZoë,02134\nAda,10115',
        'zip,id,note,note,first_name\n02134,1,"a, ""b""\nc",1.2E+15,Zoë\n10115,2,,,Ada\n',
        ",first_name,zip\n0,Zoë,02134\n1,Ada,10115\n",
        "first_name,zip\nZoë,02134,\nAda,10115,\n",
        'first_name,zip\nZoë,="02134"\nAda,"=""10115"""\n',
        "first_name;zip;a,b,c\nZoë;02134;1,2,3\nAda;10115;4,5\n",
        "first_name,zip\nZoë,02134\n\ufefffirst_name,zip\nAda,10115\n",
    ],
)
def test_ordinary_exports_give_the_same_rows(data):
    assert read(data) == RIGHT


@pytest.mark.parametrize(
    ("data", "values"),
    [
        ("name\nLovelace, Ada\n12,50\n", ["Lovelace, Ada", "12,50"]),
        ('name\n"Lovelace, Ada"\na;b\n', ["Lovelace, Ada", "a;b"]),
        ("name\nName\n{name}\n", ["Name", "{name}"]),
        ("name\nAda;\nGrace;\n", ["Ada", "Grace"]),
        (
            'name\nNA\nnull\n=1+1\n5" disk\n#12\nTotal Energies\n',
            ["NA", "null", "=1+1", '5" disk', "#12", "Total Energies"],
        ),
        (
            "name\nFrançois\nœuvre\n£5 – l’été\nÄÖ Größe\n".encode("cp1252"),
            ["François", "œuvre", "£5 – l’été", "ÄÖ Größe"],
        ),
    ],
)
def test_values_stay_as_they_are_written(data, values):
    assert read(data, {"name": None}) == [(value,) for value in values]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("first_name,zip\n", "no rows under its header"),
        ("A title\nname,zip\nAda,1\n", "no column for first_name. Line 2 has 'name', 'zip'"),
        ("first_name,First Name,zip\na,b,1\n", "2 columns are called 'first_name'"),
        (PLAIN + "Lovelace, Ada,1\n", "line 4: there are 3 cells under 2 headings"),
        ("first_name,zip,note\nZoë,1,\nLovelace, Ada,1,\n", "line 3: there are 4 cells"),
        (PLAIN + '"Grace,1\nAlan,2\n', "line 4: a quote is left open"),
        (PLAIN + "Grace,\n", "line 4: zip is required, but empty"),
        (PLAIN + "Total,12249\n", "line 4: 'Total' looks like a total"),
        (PLAIN + "Total,12249\nAverage,6124\n", "line 4: 'Total' looks like a total"),
        (PLAIN + "Subtotal,12249\nGrace,1\n", "line 4: 'Subtotal' looks like a total"),
        (PLAIN.replace("Zoë", "----,------\nZoë"), "line 2: '----' looks like"),
        (PLAIN + "FIRST_NAME,ZIP\nGrace,1\n", "line 4: this repeats the heading"),
        (PLAIN + "Grace,#N/A\n", "line 4: zip: #N/A is a spreadsheet's error"),
        ("Ada,10115\n" + PLAIN, "line 1: this looks like a row, but is above the header"),
        (PLAIN + "Grace,4.11111E+15\n", "line 4: zip: 4.11111E+15 is a long number"),
        (PLAIN + "\x1b[31mGrace,1\n", "control character"),
        (PLAIN + "Zo\ufffd,1\n", "lost a character"),
        (PLAIN.encode() + "José,1\n".encode("cp1252"), "--encoding"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "cannot be read as an xls workbook"),
        (b"PK\x03\x04 and no more", "cannot be read as an xlsx workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "does not seem to be"),
    ],
)
def test_what_is_ambiguous_is_refused(data, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        read(data)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Иван", "cp1251"),
        ("Michał", "cp1250"),
        ("Łódź", "cp1250"),
        ("山田", "cp932"),
        ("Müller", "mac-roman"),
        ("José", "cp850"),
    ],
)
def test_another_code_page_is_asked_for_and_not_misread(name, encoding):
    data = f"first_name,zip\n{name},1\n".encode(encoding)
    with pytest.raises(UsageError, match="--encoding"):
        read(data)
    assert read(data, encoding=encoding) == [(name, "1")]


@pytest.mark.parametrize("name", ["José", "Müller", "Genève", "Muñoz", "Søren", "Straße", "5 €", "O’Neil", "Hélène"])
def test_windows_1252_is_read_from_two_short_lines(name):
    assert read(f"first_name,zip\r\n{name},1\r\n".encode("cp1252")) == [(name, "1")]


def test_a_secret_column_is_in_no_message_and_no_cell():
    for text in ("name,pin\nAda,4.1111E+15\n", "Ada,4.1111E+15\nBob,2\n"):
        Path("rows").write_text(text)
        with pytest.raises(UsageError) as caught:
            read_table(Path("rows"), {"name": None, "pin": None}, secret=["pin"])
        assert "4.1111" not in str(caught.value)
    [row] = read_table([{"name": "Ada", "pin": 4711}], {"name": None, "pin": None}, secret=["pin"]).rows
    assert (row.values["pin"], row.cells) == ("4711", ("Ada", "(secret)"))


def test_an_empty_cell_is_empty_and_never_the_default():
    assert read("name,phone\nAda,\nGrace\n", {"name": None, "phone": "555-0100"}) == [("Ada", ""), ("Grace", "")]


def test_a_default_does_not_quietly_stand_in_for_a_misspelt_column():
    with pytest.raises(UsageError, match="is the column 'adress' meant for the parameter 'address'"):
        read("name,adress\nAda,1 Main St\n", {"name": None, "address": "the recorded one"})


def test_a_value_for_all_rows_needs_no_column_and_may_not_have_one():
    assert read("first_name\nAda\n", fixed=["zip"]) == [("Ada",)]
    with pytest.raises(UsageError, match="zip is given with --set"):
        read(PLAIN, fixed=["zip"])


CELL = st.text("ab ,;\t|\"'é\n0", min_size=1, max_size=8).filter(lambda text: text == text.strip())


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_comes_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([list(PARAMS), *rows])
    assert read(text.getvalue()) == rows


# Each expected text is what LibreOffice Calc 7.4 shows for the cell.
SHOWN = [
    (2134, "00000", "02134"),
    (42.0, "General", "42"),
    (0.1 + 0.2, "General", "0.3"),
    (-7, "General", "-7"),
    (123456789012, "0", "123456789012"),
    (19.5, "0.00", "19.50"),
    (2.675, "0.00", "2.68"),
    (0.5, "#.##", ".5"),
    (7400, "#.#", "7400"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (0, "#,##0", "0"),
    (1234567.5, "#,##0.00", "1,234,567.50"),
    (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
    (-5, '"$"#,##0.00', "-$5.00"),
    (9.9, "#,##0.00\\ [$€-407]", "9.90 €"),
    (0.125, "0.0%", "12.5%"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (5551234567, "(###) ###-####", "(555) 123-4567"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (5551234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 123-4567"),
    (41, '"INV-"0000', "INV-0041"),
    (41, "@", "41"),
    ("007", "0.00", "007"),
    ("7", '"No. "@', "No. 7"),
    (True, "General", "TRUE"),
    (datetime(2026, 2, 1), "dd/mm/yyyy", "01/02/2026"),
    (date(2026, 2, 1), "yyyy\\-mm\\-dd;@", "2026-02-01"),
    (datetime(2026, 2, 1), "[$-409]dddd, mmmm d, yyyy", "Sunday, February 1, 2026"),
    (datetime(2026, 2, 1), "d-mmm-yy", "1-Feb-26"),
    (datetime(2026, 2, 1, 9, 5, 7), "yyyy-mm-dd hh:mm:ss", "2026-02-01 09:05:07"),
    (time(0, 5), "h:mm AM/PM", "12:05 AM"),
    (time(0, 5, 9), "mm:ss", "05:09"),
    (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
]


def workbook(*sheets, change=lambda sheet: None):
    book, data = Workbook(), io.BytesIO()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Other{index}") if index else book.active
        for row in rows:
            sheet.append(row)
    change(book.active)
    book.save(data)
    return data.getvalue()


def formatted(cases):
    def apply(sheet):
        for number, case in enumerate(cases, 2):
            sheet.cell(number, 1).number_format = case[1]

    return workbook([["value"], *([case[0]] for case in cases)], change=apply)


def edited(data, *replacements):
    """As another program would have written it."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for pattern, replacement in replacements:
                text = re.sub(pattern, replacement, text)
            new.writestr(name, text)
    return result.getvalue()


def test_cells_are_typed_as_they_are_shown():
    assert read(formatted(SHOWN), {"value": None}) == [(case[2],) for case in SHOWN]


@pytest.mark.parametrize(
    ("value", "number_format"),
    [
        (4111111111111111, "0"),
        (1234.5, "0.00E+00"),
        (1.5, "# ?/?"),
        (1234567, "#,##0,"),
        (float("inf"), "General"),
        (datetime(2026, 3, 1), "[$-407]d. mmmm yyyy"),
        (datetime(2026, 3, 1), "[$-F800]dddd, mmmm dd, yyyy"),
        (time(1, 2, 3), "mm:ss.0"),
    ],
)
def test_a_format_is_never_approximated(value, number_format):
    assert isinstance(format_cell(value, number_format), Unclear)


def test_a_sign_that_only_a_colour_shows_and_an_accountants_zero_are_numbers():
    accounting = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
    assert read(formatted([(-5, "0.00;[Red]0.00"), (0, accounting)]), {"value": None}) == [("-5.00",), ("$0.00",)]


def test_xls_and_ods_cells_are_typed_as_they_are_shown():
    book, xls, ods = xlwt.Workbook(), io.BytesIO(), io.BytesIO()
    sheet = book.add_sheet("People")
    for down, row in enumerate([list(PARAMS), ["Zoë", 2134], ["Ada", 10115]]):
        for across, value in enumerate(row):
            sheet.write(down, across, value, xlwt.easyxf(num_format_str="00000"))
    book.save(xls)
    cells = "".join(
        "<t:table-row>" + "".join(f"<t:table-cell><x:p>{cell}</x:p></t:table-cell>" for cell in row) + "</t:table-row>"
        for row in [PARAMS, *RIGHT]
    )
    blank = (
        '<t:table-row t:number-rows-repeated="1048570"><t:table-cell t:number-columns-repeated="16384"/></t:table-row>'
    )
    with zipfile.ZipFile(ods, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        table = f'<spreadsheet><t:table t:name="People">{cells}{blank}</t:table></spreadsheet>'
        archive.writestr("content.xml", f'<document xmlns:t="table" xmlns:x="text">{table}</document>')
    assert read(xls.getvalue()) == read(ods.getvalue()) == RIGHT


def test_a_date_that_follows_the_region_needs_a_format():
    data = formatted([(datetime(2026, 2, 1), "mm-dd-yy")])
    with pytest.raises(UsageError, match=r"sheet Sheet, line 2: value: 2026-02-01.*--date-format"):
        read(data, {"value": None})
    assert read(data, {"value": None}, date_format="dd.mm.yyyy") == [("01.02.2026",)]


def test_a_formula_gives_its_stored_value_or_is_refused():
    data, params = workbook([["name", "total", "spare"], ["Ada", "=6*7", "#N/A"]]), {"name": None, "total": ""}
    empty, calculated = r"<v ?/>|<v></v>", (' fullCalcOnLoad="1"', "")
    assert read(edited(data, (empty, "<v>42</v>"), calculated), params) == [("Ada", "42")]
    assert read(edited(data, ('<c r="B2"', '<c r="B2" t="str"'), calculated), params) == [("Ada", "")]
    for never_calculated in (data, edited(data, (empty, "<v>0</v>"))):
        with pytest.raises(UsageError, match="line 2: total: its formula has no stored value"):
            read(never_calculated, params)
    with pytest.raises(UsageError, match="spare: it holds the error #N/A"):
        read(data, {"spare": None})


ROWS = [["Customers"], [], [None, "First name", "ZIP"], [None, "Zoë", "02134"], [], [None, "Ada", 10115]]


def test_the_one_sheet_with_the_columns_is_found():
    assert read(edited(workbook([["Read me"]], ROWS), ('<dimension ref="[^"]*"', '<dimension ref="A1"'))) == RIGHT
    with pytest.raises(UsageError, match="several sheets: Sheet, Other1"):
        read(workbook(ROWS[:4], ROWS))
    assert read(workbook(ROWS[:4], ROWS), sheet="other1") == RIGHT


def test_a_filtered_sheet_is_refused():
    with pytest.raises(UsageError, match="line 4: first_name: the row is hidden"):
        read(workbook(ROWS, change=lambda sheet: setattr(sheet.row_dimensions[4], "hidden", True)))


def test_a_cell_merged_downwards_belongs_to_each_of_its_rows():
    data = workbook([list(PARAMS), ["Zoë", "02134"], ["Ada"]], change=lambda sheet: sheet.merge_cells("B2:B3"))
    assert read(data) == [("Zoë", "02134"), ("Ada", "02134")]


def test_a_workbook_with_entities_or_too_many_rows_is_refused():
    with pytest.raises(UsageError, match="cannot be read as an xlsx workbook"):
        read(edited(workbook(ROWS), ("<worksheet ", '<!DOCTYPE w [<!ENTITY a "b">]><worksheet ')))
    with pytest.raises(UsageError, match="more than 100,000 rows"):
        read("name\n" + "a\n" * 100_001, {"name": None})
