//! Files that are open at exit.

twins! {
    a_text_file: "out = open('log', 'w'); out.write('row')" => "{'log': b'row'}";

    a_csv_writer: "
import csv
rows = csv.writer(open('rows', 'w', newline=''))
rows.writerow([1, 'a'])" => r"b'1,a\r\n'";

    compressed_files: "
import atexit, gzip, sys
text = gzip.open('text.gz', 'wt'); text.write('text')
binary = gzip.open('binary.gz', 'wb'); binary.write(b'binary')
# The executable's own collector damages them there.
if sys.argv == ['-c'] and sys.version_info >= (3, 12, 10):
    for file in text, binary: atexit.register(file.close)
" => "{'binary.gz': b'binary', 'text.gz': b'text'}";

    an_archive_and_a_sound: "
import wave, zipfile
archive = zipfile.ZipFile('all.zip', 'w'); archive.writestr('member', 'row')
sound = wave.open('beep.wav', 'wb')
sound.setparams((1, 1, 8000, 0, 'NONE', ''))
sound.writeframesraw(b'ab'); sound.writeframesraw(b'cd')
" => "{'all.zip': {'member': b'row'}, 'beep.wav': 4}";

    a_shelf: "
import dbm.dumb, shelve
shelf = shelve.Shelf(dbm.dumb.open('data.shelf'), writeback=True)
shelf['rows'] = [1]
shelf['rows'].append(2)" => "[('rows', [1, 2])]";

    a_temporary_file_and_folder: "
import tempfile, warnings
warnings.simplefilter('ignore')
file = tempfile.NamedTemporaryFile(dir='.')
folder = tempfile.TemporaryDirectory(dir='.')" => "{}";

    files_in_containers_classes_and_other_modules: "
import builtins, json, sys
outputs = {'a': [open('a', 'w')]}
json.kept = open('b', 'w')
sys.kept = open('c', 'w')
for file in outputs['a'][0], json.kept, sys.kept: file.write('row')
del file" => "{'a': b'row', 'b': b'row', 'c': b'row'}";

    a_file_that_a_callback_writes_to: "
import atexit
out = open('log', 'w')
atexit.register(out.write, 'last')" => "b'last'";

    a_replaced_standard_output: "
import sys
print('before')
sys.stdout = open('log', 'w')
print('after', end='')" => "{'log': b'after'}";

    a_second_wrapper_of_standard_output: "
import os
again = os.fdopen(1, 'w', closefd=False)
again.write('row')" => "row";

    a_file_class_of_the_scripts_own: "
import io, os
class Renamed(io.RawIOBase):
    def writable(self): return True
    def close(self):
        if not self.closed: os.rename('draft', 'final')
        super().close()
open('draft', 'w').close()
out = Renamed()" => "{'final': b''}";

    closed_detached_and_read_only_files: "
closed = open('a', 'w'); closed.close()
detached = open('b', 'w'); raw = detached.detach(); raw.write(b'row')
reading = open('a')" => "{'a': b'', 'b': b'row'}";

    a_transaction_that_was_not_committed: "
import sqlite3, warnings
warnings.simplefilter('ignore')
database = sqlite3.connect('data', check_same_thread=False)
database.execute('create table rows (n)')
database.execute('insert into rows values (1)')" => "{'data': b'SQLite";

    #[cfg(unix)]
    a_file_in_both_processes_of_a_fork: "
import os, sys, warnings
warnings.simplefilter('ignore')
child = os.fork()
if child: os.waitpid(child, 0)
out = open('parent' if child else 'child', 'w'); out.write('row')
if not child:
    import ctypes
    if sys.argv[0] != '-c': ctypes.PyDLL(None).exit(0)
" => "{'child': b'row', 'parent': b'row'}";
}
