//! Recursion, on a thread whose stack is a quarter of what Python's limits assume.

twins! {
    #[cfg_attr(windows, ignore = "python.exe overflows its own stack")]
    through_c_it_is_an_error: "
def by_sorted(_): return sorted([0], key=by_sorted)
def by_sort(_): return [0].sort(key=by_sort)
class Nested:
    def __repr__(self): return repr([self.__class__()])
for deep in by_sorted, by_sort, lambda _: repr(Nested()):
    try: deep(0)
    except RecursionError: print('caught')" => "caught\ncaught\ncaught\n";

    in_pure_python_it_goes_as_deep: "
def depth(n): return n and 1 + depth(n - 1)
print(depth(900))" => "900";

    #[cfg_attr(windows, ignore = "python.exe overflows its own stack")]
    and_deeper_if_the_limit_is_raised: "
import sys
sys.setrecursionlimit(7000)
def depth(n): return n and 1 + depth(n - 1)
print(depth(6000))" => "6000";
}
