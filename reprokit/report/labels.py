"""Choose labels for the issue's Triage section, from those at https://github.com/apache/tvm/labels."""

import re

from reprokit.bundle.model import Bundle
from reprokit.failure.signature import TUNING_FAILURE
from reprokit.report.targets import target_kinds

_BACK_ENDS = {"c", "cuda", "llvm", "metal", "nvptx", "opencl", "rocm", "vulkan", "webgpu"}
_BY_PATH = {
    "frontend:onnx": r"/frontend/onnx",
    "frontend:pytorch": r"/frontend/(py)?torch",
    "frontend:tflite": r"/frontend/tflite",
    "tune:meta_schedule": r"/meta_schedule/",
    "tune:autotvm": r"/autotvm/",
    "tune:auto_scheduler": r"/auto_scheduler/",
    "tir:schedule": r"tir/schedule/",
    "tir:arith": r"/arith/",
    "topi": r"/topi/",
}


def labels(bundle: Bundle) -> list[str]:
    failure, found = bundle.failure, ["needs-triage"]
    paths = "\n".join(f"/{frame.file}" for frame in failure.frames if frame.origin in ("tvm", "native"))
    found += [label for label, pattern in _BY_PATH.items() if re.search(pattern, paths)]
    if failure.type == TUNING_FAILURE:
        found.append("tune:meta_schedule")
    if failure.stage == "parse" and not any(frame.file.startswith("tvm/relax") for frame in failure.frames):
        found.append("tir:parser")
    if re.match(r"(tirx?|s_tir)\.", failure.pass_name or ""):
        found.append("tir:transform")
    # Most scripts compile for the CPU, so that alone says nothing about the LLVM back end.
    kinds = [kind for kind in target_kinds(bundle) if kind != "llvm" or failure.stage == "codegen"]
    if failure.stage == "cuda-compiler":
        kinds.append("cuda")
    found += [f"backend: {kind}" for kind in kinds if kind in _BACK_ENDS]
    return list(dict.fromkeys(found))
