import datetime
import io
import random
import zipfile

import numpy as np
import pytest
import xlsxwriter

from mlpstudio.errors import StudioError
from mlpstudio.tables import limits
from mlpstudio.tables.plan import propose
from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import ReadOptions

ARFF = b"""% A comment
@RELATION pets
@attribute 'body mass' REAL
@attribute legs {2, 4}
@attribute coat {None, 'long, soft'}
@data
1.250,2,None
?, 4, 'long, soft' % a remark
{1 4}
"""
ORANGE = b"id\tkind\tmass\nstring\td\tc\nmeta\tclass\t\na\t1\t1.5\nb\t2\t?\nc\t1\t2\n"


@pytest.fixture
def read(tmp_path):
    def read(data, name="table.csv", **options):
        (tmp_path / name).write_bytes(data)
        return read_table(tmp_path / name, ReadOptions(**options))

    return read


def xlsx(**sheets):
    """Each sheet is a dict from a row's number to its cells."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items():
                sheet.write_row(number, 1, row)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def ods(repeats):
    number = '<table:table-cell office:value-type="float" office:value="2.125" {}/>'
    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    repeated = f'table:number-columns-repeated="{min(repeats, 1000)}"'
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="S"><table:table-row>{name.format("a")}{name.format("b")}'
        f'</table:table-row><table:table-row table:number-rows-repeated="{repeats}">'
        f"{number.format(repeated)}</table:table-row></table:table>"
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def test_a_workbook_passes_over_its_cover_and_keeps_numbers_exact(read):
    rows = {i + 3: [i + 0.125, datetime.date(1970, 2, 1), i > 1, f"{i},5"] for i in range(4)}
    data = xlsx(Cover={0: ["About"]}, Data={2: ["x", "day", "big", "typed"], **rows})
    table = read(data, "misnamed.csv")
    assert (table.sheets, table.options.sheet) == (("Cover", "Data"), "Data")
    assert [column.mean for column in table.columns] == [1.625, None, None, 2]
    assert table.columns[1].values.tolist() == [31] * 4
    assert next(table.cells()) == ["0.125", "1970-02-01", "FALSE", "0,5"]
    assert table.notes == ('Read the sheet "Data", and not "Cover".',)
    with pytest.raises(StudioError, match="no rows of data"):
        read(data, sheet="cover")
    with pytest.raises(StudioError, match='no sheet "Third"'):
        read(data, sheet="Third")


def test_a_merged_cell_fills_its_rows(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:B3", "year")
        sheet.merge_range("C2:D2", "Size")
        sheet.write_row("C3", ["low", "high"])
        sheet.merge_range("B4:B6", 2020)
        sheet.merge_range("B7:B8", 2021)
        sheet.write_column("C4", [1.5, 2.5, 3.5, 4.5, 5.5, 6.5])
        sheet.write_column("D4", [7.5, 8.5, 7.5, 9.5, 8.5, 9.5])
    table = read(file.getvalue())
    assert [column.name for column in table.columns] == ["year", "low", "high"]
    np.testing.assert_array_equal(table.columns[0].values, [2020] * 3 + [2021] * 2 + [np.nan])


def test_numbers_stored_as_text_in_a_workbook(read):
    table = read(xlsx(S={0: ["x"], 1: ["1.234,5"], 2: ["4.000"], 3: ["0,125"]}))
    assert table.columns[0].values.tolist() == [1234.5, 4000, 0.125]


def test_ods(read):
    table = read(ods(2), "t.ods")
    assert [(c.name, c.values.tolist()) for c in table.columns] == [
        ("a", [2.125, 2.125]),
        ("b", [2.125, 2.125]),
    ]


def test_arff(read):
    mass, legs, coat = read(ARFF, "t.arff").columns
    assert mass.name == "body mass"
    np.testing.assert_array_equal(mass.values, [1.25, np.nan, 0])
    assert (legs.categories, legs.values.tolist()) == (("2", "4"), [0, 1, 1])
    assert (coat.categories, coat.values.tolist()) == (("None", "long, soft"), [0, 1, 0])


@pytest.mark.parametrize("data", [ORANGE, b"mS#id\tcD#kind\tC#mass\n" + ORANGE.split(b"\n", 3)[3]])
def test_orange(read, data):
    table = read(data, "t.tab")
    assert [(c.name, c.kind) for c in table.columns][1:] == [
        ("kind", "category"),
        ("mass", "number"),
    ]
    assert (table.rows, propose(table).roles) == (3, ("ignored", "target", "input"))


def test_letters_in_a_csv_file_are_not_orange_types(read):
    assert read(b"a,b\nc,d\nm,c\nd,d\n").rows == 3


def test_another_code_page_is_an_option(read):
    data = "miasto,n\nŁódź,1\n".encode("cp1250")
    assert read(data, encoding="cp1250").columns[0].categories == ("Łódź",)
    for encoding in ("utf-8", "no such thing", "zlib"):
        with pytest.raises(StudioError, match=f"encoding {encoding}"):
            read(data, encoding=encoding)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"a,b,c\n", "no rows of data"),
        (b"\n\n<!DOCTYPE html>\n<html><body>404, not found</body></html>", "web page"),
        (b"<html>\n<p>a,b</p>\n<p>1,2</p>", "web page"),
        (b"404: Not Found", "error message"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "picture"),
        (b"%PDF-1.7\n", "PDF"),
        (b'[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
        (bytes(range(32)) * 9, "not text"),
        (zipped({"a.csv": "1,2"}), "zip archive"),
        (xlsx(S={0: ["a"], 1: [1]})[:-40], "damaged"),
        (xlsx(S={}), "empty"),
        (xlsx(S={0: ["a"], 1_000_000: [None] * 16_000 + [1]}), "farthest value"),
        (ods(10**6), "farthest value"),
        (b"1\n" * (limits.MAX_ROWS + 1000), "5,000,000 rows"),
        (b"1," * 30_000 + b"1\n", "25,000 columns"),
        (b"x" * 3_000_000, "characters in a row"),
        (b"a," * 20_000 + b"a\n" + b"1,1\n" * 10_000, "100,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(read, data, cause):
    with pytest.raises(StudioError, match=rf"^table\.csv: .*{cause}"):
        read(data)


def test_files_that_cannot_be_opened_or_are_too_large(tmp_path, read, monkeypatch):
    with pytest.raises(StudioError, match=r"gone\.csv: The file cannot be opened"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(StudioError, match="folder"):
        read_table(tmp_path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    with pytest.raises(StudioError, match="1 MB for an unpacked"):
        read(zipped({"xl/workbook.xml": " " * 1_100_000}))
    monkeypatch.setattr(limits, "MAX_FILE_MB", 1)
    with pytest.raises(StudioError, match="1 MB in a file"):
        read(b"1\n" * 600_000)
    monkeypatch.setattr(limits, "MAX_TEXTS", 2)
    with pytest.raises(StudioError, match="2 different texts"):
        read(b"a\nb\nc\nd\n")


def damaged_files(seed, count):
    rng = random.Random(seed)
    pieces = [*',;\t |"\n\n\n\r#%-.()0179aé$\0{}', "NA", "1e999", "sep=", "Total", "1/2/2020", "# "]
    text = b'Title\na,b,c\n1.5,"x",2024-01-02\n2,y,2024-01-03\n3,x,2024-01-04\nTotal,,\n'
    samples = [text, text.replace(b",", b" "), ARFF, ORANGE, xlsx(S={0: ["a"], 1: [1]}), ods(2)]
    for _ in range(count):
        data = bytearray(rng.choice([*samples, b"", b"", rng.randbytes(20)]))
        for _ in range(rng.randint(1, 8)):
            at = rng.randint(0, len(data))
            data[at : at + rng.randint(0, 6)] = "".join(
                rng.choices(pieces, k=rng.randint(0, 6))
            ).encode()
        yield bytes(data)


def test_any_bytes_give_a_table_or_a_refusal(read):
    tables = 0
    for data in damaged_files(seed=0, count=1000):
        try:
            table = read(data, "t.tab")
        except StudioError:
            continue
        tables += 1
        assert [len(row) for row in table.cells()] == [len(table.columns)] * table.rows, data
        assert all(len(c.values) == table.rows for c in table.columns), data
        assert not any(np.isinf(c.values).any() for c in table.columns), data
        assert len(propose(table).roles) == len(table.columns)
    assert tables > 200
