"""Finding the ONNX Runtime library that pip installed."""

from importlib.util import find_spec
from pathlib import Path

from . import _native


def find() -> None:
    """Tells Rust where the package `onnxruntime` keeps its library, without importing it."""
    try:
        spec = find_spec("onnxruntime")
    except ValueError:
        # Something without a location stands in for the package.
        return
    for folder in (spec.submodule_search_locations if spec else None) or ():
        if _native.find_onnx_runtime_in(Path(folder) / "capi"):
            return
