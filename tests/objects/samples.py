"""Seeded values of the standard library, numpy and pandas, and what it means to be equal."""

import array
import collections
import collections.abc as abc
import contextlib
import datetime
import enum
import ipaddress
import math
import numbers
import random
import types
import uuid
import warnings
from decimal import Decimal
from fractions import Fraction

np = pd = None
TIMES = (datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo)
ADDRESSES = (ipaddress.IPv4Address, ipaddress.IPv6Address)


def scalars(rng):
    whole, real = rng.getrandbits(rng.choice([7, 31, 62])), rng.uniform(-1e3, 1e3)
    yield from [None, True, whole, -whole, 2**53 + 1, 2**100 + whole, real, math.inf, math.nan]
    yield from [complex(real, 1), str(real), b"12", bytearray(b"3"), collections.UserString("4")]
    yield from [Decimal(whole) / 100, Decimal("0.5"), Decimal("1e400"), Decimal("NaN")]
    yield from [Fraction(whole, 3), Fraction(1, 4), uuid.UUID(int=whole), range(3)]
    yield from [datetime.date(2024, 2, 29), datetime.timedelta(microseconds=whole % 10**9)]
    zone = datetime.timezone(datetime.timedelta(seconds=whole % 86400))
    when = datetime.datetime(2024, 2, 29) + datetime.timedelta(microseconds=whole % 10**12)
    yield from [0, -(2**200) - whole, zone, when, when.time(), when.replace(tzinfo=zone)]
    yield from [ipaddress.IPv4Address(whole % 2**32), ipaddress.IPv6Address(whole)]
    yield ipaddress.ip_interface("10.0.0.1/8")
    with contextlib.suppress(ValueError):
        yield ipaddress.ip_address("fe80::1%1")
    yield enum.IntEnum("Number", {"A": whole}).A
    if np:
        for code in "?bBhiqQ":
            yield np.array(whole).astype(code)[()]
        for code in "efdgFDG":
            yield np.dtype(code).type(real) / np.dtype(code).type(3)
        yield from [np.str_(real), np.bytes_(b"5"), np.void(b"67"), np.ma.masked]
        for unit in ["D", "ns"]:
            yield from [np.datetime64(whole % 10**5, unit), np.timedelta64(whole % 10**5, unit)]
        yield np.array([(1, 2)], "i4,i4")[0]
    if pd:
        yield from [pd.NA, pd.NaT, pd.Timestamp(whole), pd.Timedelta(whole), pd.Interval(0, 1)]


def containers(value):
    pair = [value, value]
    yield from [value, pair, tuple(pair), [pair], collections.deque(pair), {"k": value}]
    yield from [collections.UserList(pair), types.MappingProxyType({"k": value})]
    makers = [frozenset, lambda p: array.array("d", p), lambda p: memoryview(bytes(map(abs, p)))]
    if np and value is not np.ma.masked:
        makers += [np.array, lambda p: np.array(p[0]), lambda p: np.array([p[:1], p[1:]])]
        makers += [lambda p: np.ma.array(p, mask=[False, True])]
    if pd and isinstance(value, (int, float, str, Decimal, pd.Timestamp)):
        makers += [pd.Index, pd.Categorical, pd.array, lambda p: pd.Series(p, index=[1, 0])]
        makers += [lambda p: pd.DataFrame([p, p]), lambda p: pd.DataFrame({"k": p})]
    for make in makers:
        with contextlib.suppress(Exception):
            yield make(pair)


def make_samples(seed, packages):
    global np, pd
    warnings.simplefilter("ignore")
    np, pd = (__import__(n) if has else None for n, has in zip(["numpy", "pandas"], packages))
    return [sample for value in scalars(random.Random(seed)) for sample in containers(value)]


def exact(number):
    """A finite real number as a fraction, since numpy's `==` would round."""
    if isinstance(number, numbers.Integral) or np and isinstance(number, np.bool_):
        return int(number)
    if number != number or abs(number) == math.inf:
        return repr(float(number))
    return Fraction(*number.as_integer_ratio()) if not isinstance(number, Fraction) else number


def same(sample, back, rounds):
    """Whether `back` holds what `sample` does. The kind of container may differ."""
    if pd and isinstance(sample, pd.DataFrame):
        sample = sample.to_numpy()
    if np:
        if isinstance(sample, np.ndarray) and sample.ndim == 0:
            sample = sample[()]
        if sample is np.ma.masked or isinstance(sample, (np.datetime64, np.timedelta64)):
            return False
        if isinstance(sample, np.void) and not sample.dtype.names:
            sample = sample.tobytes()
    if isinstance(back, dict):
        return set(sample) == set(back) and all(same(sample[k], back[k], rounds) for k in back)
    if isinstance(back, set):
        return set(sample) == back
    if isinstance(back, (list, tuple, bytes)):
        if isinstance(sample, (str, abc.Mapping)) or len(list(sample)) != len(back):
            return False
        return all(same(a, b, rounds) for a, b in zip(sample, back))
    # Python keeps microseconds.
    if pd and isinstance(sample, (pd.Timestamp, pd.Timedelta)) and isinstance(back, TIMES):
        return sample.floor("us") == back
    if isinstance(back, TIMES + ADDRESSES):
        return type(sample) is type(back) and sample == back
    # serde has no other form for these than their text.
    if isinstance(back, str) and isinstance(sample, (uuid.UUID, datetime.date, datetime.time)):
        parse = uuid.UUID if isinstance(sample, uuid.UUID) else type(sample).fromisoformat
        return (pd.Timestamp if pd and isinstance(sample, pd.Timestamp) else parse)(back) == sample
    if back is None or isinstance(back, str):
        return isinstance(sample, type(back)) and sample == back
    if isinstance(back, complex):
        if isinstance(sample, numbers.Complex) and not isinstance(sample, numbers.Real):
            return same(sample.real, back.real, rounds) and same(sample.imag, back.imag, rounds)
        return back.imag == 0 and same(sample, back.real, rounds)
    if not isinstance(sample, (numbers.Real, Decimal, np.bool_ if np else bool)):
        return False
    if rounds and math.isfinite(back):
        return float(sample) == back
    return exact(sample) == exact(back)
