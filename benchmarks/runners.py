"""The frameworks and devices that the benchmarks compare."""

from __future__ import annotations

from dataclasses import dataclass, field

# What a worker prints: that it waits for its turn, and then a line for each result.
READY_LINE = "ready\n"
RESULT_MARK = "result: "

_JAX_SHARES_THE_GPU = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
_TRUE_FLOAT32 = {"JAX_DEFAULT_MATMUL_PRECISION": "highest", "NVIDIA_TF32_OVERRIDE": "0"}


@dataclass(frozen=True)
class Runner:
    title: str
    backend: str = "tensorflow"
    api: str | None = None
    """tfdml's graphics API, or None for a peer."""
    settings: dict[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        device = {"TFDML_BACKEND": self.api} if self.api else {"DML_VISIBLE_DEVICES": "-1"}
        return {"KERAS_BACKEND": self.backend, **device, **self.settings}


RUNNERS = {
    "vulkan": Runner("tfdml, Vulkan", api="vulkan"),
    "d3d12": Runner("tfdml, Direct3D 12", api="d3d12"),
    "cpu": Runner("tensorflow-cpu"),
    "jax": Runner("JAX, CUDA", "jax", settings={**_JAX_SHARES_THE_GPU, **_TRUE_FLOAT32}),
    "jax-tf32": Runner("JAX, CUDA with TF32", "jax", settings=_JAX_SHARES_THE_GPU),
    "torch": Runner("PyTorch, CUDA", "torch", settings=_TRUE_FLOAT32),
}
