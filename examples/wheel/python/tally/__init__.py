"""Counts words, in Rust."""

from ._native import LimitedTally, Tally, TooManyWords, words

__all__ = ["LimitedTally", "Tally", "TooManyWords", "words"]
