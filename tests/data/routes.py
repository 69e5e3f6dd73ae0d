"""Seeded values for the direct and serde routes, and what it means to come back the same."""

import dataclasses
import enum
import os
import pathlib
import random
import uuid
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal


class Seasonal(tzinfo):
    """A zone that needs a date to give its offset, as `zoneinfo`'s do."""

    def utcoffset(self, when):
        return when and timedelta(hours=1 if when.fold else 2)


class Pretty(datetime):
    def isoformat(self, *args, **keywords):
        return super().isoformat(timespec="seconds")


class Money(Decimal):
    def __str__(self):
        return format(self, ".2f")


@dataclasses.dataclass
class Holder:
    value: object


def families(rng):
    """Lists of values that are alike, so that some are equal once converted."""
    whole = rng.getrandbits(rng.choice([6, 31, 64, 96, 97, 127])) * rng.choice([1, -1])
    yield [whole, whole + 1, float(whole), str(whole), True, None, rng.random(), 1e-30]

    digits = rng.getrandbits(rng.choice([4, 50, 93, 96, 97]))
    text = f"{rng.choice('+-')}{digits}E{rng.randint(-32, 3)}"
    number = Decimal(text)
    yield [number, text, str(number), format(number, "f"), Money(text), Decimal("NaN")]
    yield [Decimal("1.5E-28"), "1.5E-28", Decimal("1.50"), "1.5", "1.50", Decimal(2**96 - 1)]

    naive = datetime(rng.choice([2, 1969, 2024, 9998]), 1, 1) + timedelta(
        seconds=rng.randrange(3 * 10**7), microseconds=rng.choice([0, 1000, rng.randrange(10**6)])
    )
    zone = timezone(timedelta(minutes=rng.randint(-1439, 1439)))
    aware = naive.replace(tzinfo=zone)
    yield [naive, naive.isoformat(), Pretty.combine(naive, naive.time())]
    yield [naive.date(), naive.date().isoformat(), naive]
    yield [naive.time(), naive.time().isoformat(), aware.timetz(), time(1, tzinfo=Seasonal())]
    yield [aware, aware.isoformat(), aware.astimezone(timezone.utc).isoformat()]
    yield [naive.replace(tzinfo=Seasonal(), fold=1), naive.replace(tzinfo=timezone.utc), aware]

    length = timedelta(microseconds=rng.getrandbits(rng.choice([10, 40, 62])))
    yield [length, -length, length + timedelta.resolution, timedelta.max]

    identity = uuid.UUID(int=rng.getrandbits(128))
    yield [identity, str(identity), str(identity).upper(), identity.hex]

    name = "p" + "".join(rng.choices("ab é\u20ac", k=4))
    yield [name, name + "/", pathlib.PurePosixPath(name), name.encode()]
    yield [name, enum.Enum("Colour", {"RED": name}).RED, "RED", "z"]


def make_samples(seed, rounds):
    rng, samples = random.Random(seed), []
    for family in (family for _ in range(rounds) for family in families(rng)):
        samples += [*family, {family[0]}, {family[0]: 1}]
        for _ in range(2):
            pair = rng.sample(family, 2)
            samples += [[*pair, pair[0]], set(pair), dict(zip(pair, [1, 2]))]
    return samples


def as_text(value):
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, time) and value.tzinfo and value.utcoffset() is None:
        return None
    for kind in (datetime, date, time):
        if isinstance(value, kind):
            return kind.isoformat(value)
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Decimal):
        return Decimal.__str__(value)
    return str(value) if isinstance(value, (str, uuid.UUID)) else None


def match_up(samples, backs):
    return len(samples) == len(backs) and all(any(same(s, b) for b in backs) for s in samples)


def same(sample, back):
    """Whether `back` holds what `sample` does. Text stands for the value that it spells."""
    if isinstance(back, dict):
        return match_up(sample.items(), back.items())
    if isinstance(back, set):
        return match_up(set(sample), back)
    if isinstance(back, (list, tuple)):
        if isinstance(sample, set):
            return match_up(sample, back)
        return len(sample) == len(back) and all(map(same, sample, back))
    if isinstance(back, str):
        return as_text(sample) == back
    if isinstance(back, float):
        return repr(float(sample)) == repr(back)
    if isinstance(sample, str):
        try:
            sample = getattr(type(back), "fromisoformat", type(back))(sample)
        except (TypeError, ValueError, ArithmeticError):
            return False
    if isinstance(back, datetime) and back.tzinfo:
        # In an hour that repeats, `==` is false for any time in another zone.
        return sample - back == timedelta(0)
    return sample == back and getattr(sample, "tzinfo", None) is None
