//! `__del__` methods and their like, at exit.

twins! {
    a_global_finds_the_other_globals: "
import os
class Lock:
    def __del__(self): os.remove(paths[0]); print('released', NAME)
lock = Lock()
paths, NAME = ['lock'], 'it'
open('lock', 'w').close()" => "released it";

    so_does_a_cycle_or_an_attribute_of_a_class: "
import os, sys
class Lock:
    def __init__(self, path): self.path, self.cycle = path, self; open(path, 'w').close()
    def __del__(self): os.remove(self.path)
lock = Lock('a')
# 3.13t frees no class once it has had a second thread.
if sys.version_info[:2] != (3, 13) or sys._is_gil_enabled(): Lock.only = Lock('b')" => "{}";

    each_runs_once_after_the_callbacks: "
import atexit, weakref
class Noisy:
    def __del__(self): print('freed')
noisy = Noisy()
weakref.finalize(noisy, print, 'finalize')
atexit.register(print, 'callback')" => "callback\nfinalize\nfreed\n";

    a_generator_runs_its_finally: "
def rows():
    try: yield
    finally: print('finally')
started = rows(); next(started)" => "finally";

    one_that_the_standard_library_also_holds: "
import json
class Noisy:
    def __del__(self): print('freed')
noisy = json.kept = Noisy()" => "freed";

    a_replaced_standard_output: "
import sys
class Tee:
    def write(self, text): pass
    def flush(self): pass
    def __del__(self): print('freed')
sys.stdout = Tee()" => "freed";

    one_that_was_frozen: "
import gc
out = open('log', 'w'); out.write('row')
gc.freeze()" => "b'row'";
}
