#!/usr/bin/python3
"""Loads a 1 GiB .npy file from the page cache, with NumPy and with clwrap, each in new processes."""
import ctypes
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

LENGTH = 1 << 28
ROUNDS = 7


def load_once(who, path):
    """Prints the seconds, and the MiB by which the process's peak memory has grown."""
    library = ctypes.CDLL(os.path.join(os.environ["G_TEST_BUILDDIR"], "..", ".libs", "libclwrap.so"))
    library.clwrap_context_new.restype = library.clwrap_array_load.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.clwrap_context_new(None, None))
    last = ctypes.c_float()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    if who == "NumPy":
        last.value = (array := np.load(path))[-1]
    else:
        array = ctypes.c_void_p(library.clwrap_array_load(context, os.fsencode(path), 0, None))
        library.clwrap_array_read(array, ctypes.c_size_t(LENGTH - 1), ctypes.c_size_t(1),
                                  ctypes.byref(last), None)
    seconds = time.perf_counter() - start
    assert last.value == 1
    print(seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)


def main():
    results = {"NumPy": [], "clwrap": []}
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        # In a child, since later children would inherit this process's peak.
        subprocess.run([sys.executable, "-c", "import numpy, sys; "
                        f"numpy.save(sys.argv[1], numpy.ones({LENGTH}, 'f4'))", file.name], check=True)
        for _ in range(ROUNDS):
            for who, figures in results.items():
                line = subprocess.check_output([sys.executable, __file__, who, file.name])
                figures.append([float(word) for word in line.split()])
    medians = {who: [statistics.median(each) for each in zip(*figures)]
               for who, figures in results.items()}
    print("\nLoading a 1 GiB .npy file")
    for who, (seconds, growth) in medians.items():
        print(f"  {who}: {seconds * 1e3:.0f} ms ({seconds / medians['NumPy'][0]:.2f} x), "
              f"{growth:.0f} MiB more at the peak")


if len(sys.argv) == 3:
    load_once(*sys.argv[1:])
else:
    main()
