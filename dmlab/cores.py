"""How much of the processor this process may use."""

import os


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores() -> int:
    """How many threads to use. OMP_NUM_THREADS caps it, as it does for scikit-learn."""
    available = available_cores()
    cap = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available, int(cap))) if cap.isdigit() else available
