"""mypy accepts this, and it runs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import sample
from sample import Counter, Rounding


class Tens(Counter):
    def bump(self) -> int:
        return self.add(10)


counter = Counter(start=1)
counter.merge(Tens())
counter.total = None
tens = Tens(1)
tens += 1
counter += tens.bump()
steps: list[int] = [*counter, *counter.list, len(counter + Counter.LIMIT), sample.ZERO.total]
parsed: Counter | None = Counter.parse("3")
scaled: float = counter(scale=2) + sample.negate(1)
name: str = Tens.kind() + sample.join(Path("a"), name="b") + sample.__version__
total: int = sample.halve(3, Rounding.Up) + sample.weigh(b"a", 1, 2, big=True) + sample.count(x=1)
assert counter != "text" and (counter.total, total) == (12, 6)
try:
    with sample.guard():
        raise sample.Gone("key")
except sample.Absent as error:
    missing: KeyError = error

capped = sample.Capped(sample.Limit(5), start=counter)
capped.limit = max(capped.limit, sample.Limit(capped.add(1)))
counter.merge(capped)
digits: Sequence[int] = sample.Digits()
assert Rounding.Up.is_up() and sample.Style.Bold in capped.style and digits.index(3) == 3
try:
    raise sample.TooLarge(by=sample.Level.Low + 1)
except sample.TooLarge as error:
    excess: int = error.by
