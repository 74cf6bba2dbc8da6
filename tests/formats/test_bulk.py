"""What is done for many rows or files at once agrees with doing it for each."""

import json
import random

import numpy as np
import pytest

from rtscore.formats.recognisers.json_text import read_json_records
from rtscore.formats.source import Source
from rtscore.formats.tables.spreadsheet import read_sheet
from rtscore.model.arrays import constant, is_constant
from rtscore.model.labels import Labels


@pytest.mark.parametrize("seed", range(20))
def test_each_object_of_a_list_has_its_own_line(tmp_path, seed):
    chance = random.Random(seed)
    values = ["é", 1.5, "a\nb", *(["{", {"a": 1}] if seed % 2 else [])]
    records = [{"a": 1}, *({"a": chance.choice(values)} for _ in range(8))]
    text, lines = "\n[", []
    for record in records:
        text += "\n" * chance.randrange(3)
        lines.append(text.count("\n") + 1)
        text += json.dumps(record, indent=chance.choice([None, 1]), ensure_ascii=False) + ","
    (path := tmp_path / "list.json").write_text(text[:-1] + "]", encoding="utf-8")
    assert read_json_records(Source(path)) == (lines, records)


@pytest.mark.parametrize("separator", ",\t")
def test_odd_rows_among_ordinary_ones_are_still_judged(tmp_path, separator):
    rows = ["speaker,start,end", "A,0,1", "B , 1,2", "speaker,start,end", "# a,b,c", "C,2,'-3", "D,4", "Total,,"]
    (path := tmp_path / "turns.csv").write_text("\n".join(rows).replace(",", separator))
    sheet = read_sheet(Source(path), 1, separator)
    assert sheet.lines == [2, 3, 6, 7]
    assert dict(sheet.columns()) == {"speaker": list("ABCD"), "start": list("0124"), "end": ["1", "2", "-3", ""]}


@pytest.mark.parametrize("names", ["aaa", "aba", "abc"])
def test_columns_of_one_name_join(names):
    joined = Labels.join([Labels.constant(name, size) for size, name in enumerate(names, 1)])
    assert joined.tolist() == [name for size, name in enumerate(names, 1) for _ in range(size)]
    assert joined.names == sorted(set(names))


@pytest.mark.parametrize(("value", "dtype"), [(3, np.int8), (-(1 << 60), np.int64), (True, bool), ("a", object)])
@pytest.mark.parametrize("size", [0, 1, 5])
def test_a_constant_column_cannot_be_written(value, dtype, size):
    column = constant(value, size, dtype)
    assert (column.tolist(), column.dtype) == ([value] * size, dtype)
    assert is_constant(column)
    assert not column.flags.writeable
