"""mypy rejects each line that has a comment, with that error code, and no other line."""

import sample
from sample import Counter

counter = Counter()
Counter("1")  # arg-type
counter.add()  # call-arg
counter.add(1, count=2)  # call-arg
counter.merge(1)  # arg-type
counter.total = "1"  # assignment
counter.list = []  # misc
counter.subtract(1)  # attr-defined
print(counter + "1")  # operator
Counter.parse("1").add(1)  # union-attr
words: list[str] = list(counter)  # arg-type
sample.Guard()  # call-arg
sample.halve(1, 5)  # arg-type
sample.weigh("text")  # arg-type
sample.weigh(b"", 1.5)  # arg-type
sample.weigh(b"", big="yes")  # arg-type
sample.negate(arg1=1)  # call-arg
size: int = sample.join("a")  # assignment
print(sample.Rounding.Sideways)  # attr-defined
sample.Capped(5)  # arg-type
sample.Limit(most=5)  # call-arg
sample.TooLarge(1).by = 2  # misc
names: list[str] = list(sample.Digits())  # arg-type


class Stricter(sample.Guard):  # misc
    pass
