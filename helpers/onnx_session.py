"""Start onnxruntime in the one way that the reference uses it: quiet, and on the processor."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np


def open_session(
    model: str | bytes, weights: Mapping[str, np.ndarray] | None = None, threads: int = 1
) -> Any:
    """A session for a model's path or its bytes. Several threads may run it at once.

    `weights` are those of a `Graph`. The session has its own copy of them.
    A call uses one thread by default, since most callers share out work with `map_on_cores`.
    Raises `ImportError` if onnxruntime is not installed, or its compiled library won't load.
    """
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        raise ImportError(f"onnxruntime could not be imported ({error})") from error

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    # Or its threads would stay busy after a call, on the cores that the next model needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if weights:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
