//! Logging in both directions. A process has one logger, so each test has a process of its own.

mod to_log;
mod to_python;

/// `records` gets whatever reaches the root logger.
const COLLECT: &str = "
import atexit, logging, os, sys, threading, time, warnings
warnings.simplefilter('ignore', DeprecationWarning)
records = []
class Collect(logging.Handler):
    def emit(self, record): records.append(record)
logging.root.addHandler(Collect())
def messages(): return [record.getMessage() for record in records]
";
