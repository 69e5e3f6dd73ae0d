"""A column of each layout, with 20 rows and some nulls."""

import datetime
import decimal

import pyarrow as pa


def column(cell, kind=None):
    return pa.array([None if n % 3 == 1 else cell(n) for n in range(20)], kind)


def union(make, *offsets):
    kinds = pa.array([n % 2 for n in range(20)], pa.int8())
    return make(kinds, *offsets, [column(int), column(str)])


pair = pa.struct([("a", pa.struct([("b", pa.int64())]))])
sparse = union(pa.UnionArray.from_sparse)
columns = {
    "null": pa.nulls(20),
    "bool": column(lambda n: n % 2 == 0),
    "int": column(int),
    "text": column(lambda n: "é" * n),
    "large": column(str, pa.large_string()),
    "view": column(lambda n: "x" * n, pa.string_view()),
    "fixed": column(lambda n: b"%2d" % n, pa.binary(2)),
    "decimal": column(decimal.Decimal, pa.decimal128(9, 2)),
    "time": column(lambda n: datetime.timedelta(n)),
    "zoned": column(int, pa.timestamp("ns", "Europe/Oslo")),
    "coded": column(lambda n: str(n % 4)).dictionary_encode(),
    "list": column(lambda n: list(range(n % 4))),
    "nested": column(lambda n: {"a": {"b": n}}, pair),
    "pairs": column(lambda n: [{"a": {"b": n}}, None], pa.list_(pair, 2)),
    "map": column(lambda n: [(str(n), n)], pa.map_(pa.string(), pa.int8())),
    "sparse": sparse,
    "dense": union(pa.UnionArray.from_dense, pa.array(range(20), pa.int32())),
    "inner union": pa.StructArray.from_arrays([sparse], ["u"]),
    "runs": pa.RunEndEncodedArray.from_arrays([3, 4, 20], ["a", None, "b"]),
}
table = pa.record_batch(columns, metadata={"origin": "test"})
