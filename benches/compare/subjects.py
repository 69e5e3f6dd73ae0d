"""What the operations work on. Every contestant runs this in `__main__`."""


class Counter:
    def __init__(self) -> None:
        self.value = 1000

    def get(self) -> int:
        return self.value


def add(a: int, b: int) -> int:
    return a + b


def fail() -> None:
    raise ValueError("no")


def idle() -> None:
    pass


counter = Counter()
numbers = list(range(1000, 2000))
text = "The quick brown fox jumps over it"
settings = {"width": 1000, "height": 2000, "depth": 3000}
squares = {number: number * number for number in range(100)}
