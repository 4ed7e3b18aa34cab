"""Files as people save them give the clean file's table, a note, or an error that names the cause."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import arff

from dmlab import InputError, data, read_table
from dmlab.data import grid
from dmlab.data.grid import as_cell_text, read_grid
from dmlab.data.reader.tables import TableNote
from tests.support import reference_path

pytestmark = pytest.mark.filterwarnings("ignore::dmlab.data.reader.tables.TableNote")

BODY = "Zoé,12,1234.5\nBob,30,3.25\nAl,,-0.5\nEve,41,12.75\n"
CLEAN = "name,age,mass\n" + BODY
FRENCH = CLEAN.replace(",", ";").replace(".", ",")
TABLE = pd.DataFrame(
    {"name": ["Zoé", "Bob", "Al", "Eve"], "age": [12, 30, np.nan, 41], "mass": [1234.5, 3.25, -0.5, 12.75]}
)


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return tmp_path / name

    return save


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        FRENCH,
        FRENCH.replace("1234", "1\u202f234"),
        FRENCH.replace("1234", "1.234"),
        "sep=;\n" + FRENCH,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("Bob", "\n  \n,,\nBob") + ",,\n\n",
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace("-0.5", "(0.5)"),
        CLEAN.replace("-0.5", "−0.5"),
        CLEAN.replace("3.25", "3.25 €"),
        CLEAN.replace("é", "e\u0301"),
        *(CLEAN.replace(",,", f",{gap},") for gap in ["NA", "n/a", "?", "-", "#DIV/0!", "NULL", "manquant", " "]),
    ],
)
def test_other_spellings_give_the_same_table(saved, text):
    table = read_table(saved(text))
    pd.testing.assert_frame_equal(table, TABLE)
    assert len(table.attrs["notes"]) == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(saved, encoding):
    pd.testing.assert_frame_equal(read_table(saved(FRENCH, encoding)), TABLE)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Survey of 2024\n\n" + CLEAN, "Survey of 2024"),
        ('"Survey\nof 2024",,\nExported by,Ann,\n,,\n' + CLEAN, "Exported by"),
        ("who,body,body\n" + CLEAN, "body"),
        ("name,age,mass\n,years,kg\n" + BODY, "kg"),
        ("name,age,mass\n,-,-\n" + BODY, "-"),
        (CLEAN + "Total,83,1250\n", "Total"),
        (CLEAN + "\nSource: a survey\n", "Source"),
    ],
)
def test_rows_around_the_table_are_left_out_with_a_note(saved, text, left_out):
    with pytest.warns(TableNote, match=left_out):
        pd.testing.assert_frame_equal(read_table(saved(text)), TABLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (",,\n,,\n", "no table"),
        ("a,b,c\n", "no rows"),
        (CLEAN.replace("3.25", "3,25"), "Row 3 has 4 cells"),
        (CLEAN.replace("Eve,41,12.75", "Eve,41"), "Row 5 has 2 cells"),
        ("name,age,mass\n" + BODY * 100 + "Al,1,2,5\n" + BODY, "Row 402 has 4 cells"),
        (CLEAN.replace("Bob", '"Bob').replace("Eve", '"Eve'), "Line 3 has a quotation mark"),
        ("a;b\nx;1.234\ny;2.500\n", "'1.234' in row 2"),
        ("mass\n1,5\n2,5\n3,25\n", "decimal mark"),
        ('{"a": 1, "b": 2}\n', "JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", "damaged"),
        ("@relation r\n@attribute a {x, y}\n@data\nx\nz\n", "Line 5 has 'z'"),
        ("@relation r\n@attribute a real\n@data\n1,2\n", "Line 4 has 2 values"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_missing_files_folders_and_the_size_limit(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "LARGEST_TEXT_MB", 1)
    for path, cause in [(tmp_path / "no.csv", "no file"), (tmp_path, "folder"), (saved("1\n" * 500_001), "1 MB")]:
        with pytest.raises(InputError, match=cause):
            read_table(path)


def test_a_doubtful_mark_is_settled_by_another_column_or_by_the_user(saved):
    assert read_table(saved("a;b\n0,5;1.234\n1,5;2.500\n"))["b"].tolist() == [1234, 2500]
    assert read_table(saved("a,b\nx,1.234\ny,2.500\n"))["b"].tolist() == [1.234, 2.5]
    assert read_table(saved("a;b\nx;1.234\ny;2.500\n"), decimal=".")["b"].tolist() == [1.234, 2.5]
    assert read_table(saved("a,b\nx,1.234\ny,2.500\n"), decimal=",")["b"].tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["01000", "75005", "13001"], None),
        (["12345678901234567", "12345678901234568", "3"], None),
        (["none", "some", "NC"], None),
        (["EU", "NA", "AS", "AF"], None),
        (["+", "-", "+"], None),
        (["=1+1", "<b>x</b>", "@a"], None),
        (["1", "2", "about 3", "4"], "'about 3' in row 4 is not a number"),
        (["1 €", "2 $", "3 €"], "units"),
        (["01/02/2024", "03/04/2024"], "the day or the month"),
        (["Paris", "Lyon", "PARIS"], "kept apart"),
    ],
)
def test_text_stays_text(saved, cells, note):
    table = read_table(saved("n,x\n" + "".join(f"{i}.5,{cell}\n" for i, cell in enumerate(cells))))
    assert table["x"].tolist() == cells
    assert [note in text for text in table.attrs["notes"]] == ([True] if note else [])


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
def test_dates(saved, form):
    days = pd.to_datetime(["2024-01-02", "2024-03-25"])
    table = read_table(saved("n;day\n" + "".join(f"7;{day:{form}}\n" for day in days)))
    assert table["day"].tolist() == days.tolist()


def test_headers_that_are_missing_numeric_or_repeated(saved):
    assert read_table(saved(BODY)).to_numpy()[0].tolist() == ["Zoé", 12, 1234.5]
    assert list(read_table(saved("town,2019,2020\na,3,4\nb,5,6\nc,7,8\n"))) == ["town", "2019", "2020"]
    assert list(read_table(saved(",x,x\na,3,4\nb,5,6\n"))) == ["column_1", "x", "x_2"]
    assert read_table(saved("x\n1\n2\n3\n"))["x"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "na_rep": "missing"}], ids=str)
def test_bundled_tables_come_back_whole(saved, options):
    for table in data.credit(), data.shop(1000), data.penguins().iloc[:, 1:6]:
        pd.testing.assert_frame_equal(read_table(saved(table.to_csv(index=False, **options))), table)


def test_columns_parted_by_spaces_get_a_note(saved):
    with pytest.warns(TableNote, match="Only one column"):
        read_table(saved("a b c\n1 2 3\n4 5 6\n"))


def test_a_surprise_far_down_the_file_is_not_missed(saved):
    rows = "a,b,c\n" + "1.5,2,3\n" * 1000 + '\n"1,234.5",none,n/c\n'
    table = read_table(saved(rows))
    assert (table["a"].iloc[-1], table["b"].isna().sum(), table["c"].iloc[-1]) == (1234.5, 1, "n/c")
    assert "row 1003" in table.attrs["notes"][0]


def test_workbooks(saved):
    day = datetime.date(2024, 1, 2)
    rows = [["Survey"], [], [None, "x", "code", "day"], [None, 1.234, "007", day], [], [None, "2,5", "012", day]]
    path = saved(workbook(notes=[["see", "there"], ["a", "b"]], survey=rows), name="book.xlsx")
    table = read_table(path)
    assert table.to_dict("list") == {"x": [1.234, 2.5], "code": ["007", "012"], "day": [pd.Timestamp(day)] * 2}
    assert "the largest is read: 'survey'" in table.attrs["notes"][0]
    assert list(read_table(path, sheet="notes")) == ["see", "there"]
    with pytest.raises(InputError, match="'notes', 'survey'"):
        read_table(path, sheet="other")


@pytest.mark.parametrize("name", ["credit-g", "labor", "vote", "iris", "weather.numeric", "contact-lenses"])
def test_arff_agrees_with_scipy(name):
    path = reference_path(f"data/{name}.arff")
    table, (records, meta) = read_table(path), arff.loadarff(path)
    assert list(table) == meta.names()
    for column in table:
        if meta[column][0] == "numeric":
            np.testing.assert_allclose(table[column], records[column])
        else:
            assert tuple(table[column].cat.categories) == tuple(value.strip() for value in meta[column][1])
            assert table[column].astype(object).fillna("?").tolist() == np.char.decode(records[column]).tolist()


def test_arff_quotes_comments_and_gaps(saved):
    header = "% a\n@RELATION r\n@attribute 'the name' string\n@attribute k{'b, c',é}\n@attribute x REAL\n@data\n"
    table = read_table(saved(header + "'it\\'s 5%', 'b, c', 1.5 % remark\n'?',é,?\n"))
    assert table["the name"].tolist() == ["it's 5%", "?"]
    assert table["k"].tolist() == table["k"].cat.categories.tolist() == ["b, c", "é"]
    np.testing.assert_array_equal(table["x"], [1.5, np.nan])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_grid_is_written_back_as_it_came(saved, encoding, delimiter):
    rows = [["Nom", "Username", "Quiz [Total Pts: 10] |66"], [" Zoé, N", "007", ""], [], ['O"Neil', "NA", "a\r\nb"]]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    assert read_grid(saved(text.getvalue(), encoding, "gradebook.xls")) == grid.Grid(rows, encoding, delimiter)


def test_the_grid_of_a_workbook(saved):
    found = read_grid(saved(workbook(marks=[["id", "mark"], [20240017, 7.5], ["007", None]]), name="marks.xlsx"))
    assert found == grid.Grid([["id", "mark"], ["20240017", "7.5"], ["007", ""]], "utf-8-sig", ",", is_workbook=True)


def test_text_is_never_a_formula():
    for text in ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "-1+2"]:
        assert as_cell_text(text) == "'" + text
    for text in ["", "Zoé", "a=b", "-3.5", "-3,5"]:
        assert as_cell_text(text) == text


def test_a_cell_merged_downwards_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ["region", "x"], ["north", 5], [None, 7], [None, 9]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx")["region"].fillna("gap").tolist() == ["north", "north", "gap"]
