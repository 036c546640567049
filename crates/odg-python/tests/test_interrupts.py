import _thread
import threading

import pytest

import odg
from samples import blobs


def test_another_thread_runs_and_ctrl_c_stops_the_work():
    # The search is long. The timer can only fire if the GIL is free.
    X, y = blobs((400_000, 100), columns=20)
    sampler = odg.EditedNearestNeighbours(n_jobs=1)
    timer = threading.Timer(0.5, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        sampler.fit_resample(X, y)
    assert not hasattr(sampler, "report_")
    assert len(sampler.fit_resample(*blobs())[0]) < 240
