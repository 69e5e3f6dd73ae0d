"""Prints what each folder holds, decoded, on a line of its own."""

import glob
import gzip
import os
import shelve
import sys
import wave
import zipfile


def content(name):
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(name)
        return {member: archive.read(member) for member in archive.namelist()}
    if name.endswith(".wav"):
        return wave.open(name).getnframes()
    if name.endswith(".shelf"):
        return sorted(shelve.open(name, "r").items())
    return (gzip.open if name.endswith(".gz") else open)(name, "rb").read()


def describe(name):
    try:
        return content(name)
    except Exception as error:
        return f"damaged: {error!r}"


for folder in sys.argv[1:]:
    os.chdir(folder)
    # A shelf may be several files.
    names = {"".join(name.partition(".shelf")[:2]) for name in glob.glob("*")}
    print({name: describe(name) for name in sorted(names)})
