//! Python's own threads, at exit.

twins! {
    one_that_is_no_daemon_is_waited_for_before_the_callbacks: "
import atexit, threading
def write():
    threading.main_thread().join()
    threading.Thread(target=print, args=['second']).run()
    with open('log', 'w') as out: out.write('late')
thread = threading.Thread(target=write)
print(thread.daemon, threading.current_thread().daemon)
thread.start()
atexit.register(print, 'callback')" => "False False\nsecond\ncallback\n";

    so_is_a_timer_and_an_executors_queue: "
import concurrent.futures, threading, time
def write(name):
    time.sleep(0.05)
    open(name, 'w').close()
threading.Timer(0.05, write, ['timer']).start()
pool = concurrent.futures.ThreadPoolExecutor(1)
for name in 'ab': pool.submit(write, name)" => "{'a': b'', 'b': b'', 'timer': b''}";

    a_raw_threads_child_is_still_a_daemon: "
import _thread, queue, threading
answers = queue.Queue()
_thread.start_new_thread(lambda: answers.put(threading.Thread().daemon), ())
print(answers.get())" => "True";

    daemons_stop_in_silence: "
import threading, time
class Config: value = 1
def spin(ready, pause):
    ready.release()
    try:
        while True: Config.value + 1; pause and time.sleep(pause)
    finally: print('unwound')
ready = threading.Semaphore(0)
for pause in 0, 0, 0.0001, 100:
    threading.Thread(target=spin, args=[ready, pause], daemon=True).start()
    ready.acquire()
print('done')" => "done\n";

    files_are_whole_beside_a_daemon: "
import atexit, queue, sys, tempfile, threading, zipfile
threading.Thread(target=queue.Queue().get, daemon=True).start()
archive = zipfile.ZipFile('all.zip', 'w'); archive.writestr('member', 'row')
# The executable damages it there.
if sys.argv == ['-c'] and sys.version_info[:2] == (3, 13) and not sys._is_gil_enabled():
    atexit.register(archive.close)
temporary = tempfile.NamedTemporaryFile(dir='.')" => "{'all.zip': {'member': b'row'}}";
}
