"""How we open ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from commandasr.errors import ModelError
from commandasr.files import cache_folder

SLOW_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU, the fused operator is slower than the two that it replaces


def open_session(path: Path, threads: int | None = None, providers: Sequence[str] = ()) -> onnxruntime.InferenceSession:
    available = onnxruntime.get_available_providers()
    if missing := [name for name in providers if name not in available]:  # the runtime would only warn
        raise ModelError(f"this ONNX Runtime has no {missing[0]}; it has {', '.join(available)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.log_severity_level = 4  # errors come as exceptions too
    options.enable_mem_pattern = False  # no two clips have the same length
    options.enable_cpu_mem_arena = False  # it would keep twice the memory that the longest clip needed
    options.add_session_config_entry("session.force_spinning_stop", "1")  # an idle recognizer takes no CPU
    try:
        return onnxruntime.InferenceSession(
            path,
            options,
            list(providers) or ["CPUExecutionProvider"],
            disabled_optimizers=SLOW_FUSIONS,
            enable_fallback=False,  # it would print to standard output, and swap the provider
        )
    except Exception as error:  # the runtime's errors share no narrower base
        remedy = f"\nDelete {path.parent} to have it made again." if path.is_relative_to(cache_folder()) else ""
        raise ModelError(f"{path}: can't be loaded: {error}{remedy}") from error
