import subprocess
import sys

# The search alone would take many minutes, and the timer can only fire if the GIL is free.
SCRIPT = """
import signal, threading
import numpy as np, odg

signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).random((600_000, 48), np.float32)
y = np.arange(len(X)) % 100 == 0
sampler = odg.EditedNearestNeighbours(n_jobs=1)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    sampler.fit(X, y)
except KeyboardInterrupt:
    print("stopped, then kept", len(sampler.fit_resample(X[:2], y[:2])[0]))
"""


def test_ctrl_c_stops_long_work_and_leaves_the_threads_usable():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=120)
    assert done.stdout.strip() == b"stopped, then kept 2", done.stderr
