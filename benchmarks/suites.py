"""What is measured, and on which runners. The driver reads this without importing a framework."""

from __future__ import annotations

from dataclasses import dataclass

OURS = ("vulkan", "d3d12")
LARGE_MODELS = ("transformer", "mobilenet", "resnet50")
SIX_MODELS = ("mlp", "convnet", "bilstm", *LARGE_MODELS)
OTHER_MODELS = tuple(
    f"{name}{size}" for name in ("unet", "gpt", "gru", "tcn", "dlrm") for size in ("", "-10x")
)
INFERENCE_MODELS = ("mlp", "bilstm", "mobilenet", "resnet50")
PRODUCTS = (
    *(f"NN {side}" for side in (256, 333, 512, 1000, 1024, 2048, 2051, 4096, 8192)),
    *(f"{form} {side}" for form in ("NT", "TN", "TT") for side in (512, 1537, 4096)),
)
STREAMS = (
    "negate",
    "add row",
    "sum",
    "sum rows",
    "sum columns",
    "argmax",
    "transpose",
    "softmax 128",
    "softmax 8192",
    "gather",
    "cumsum",
)
EAGER_OPS = ("add", "sum", "matmul")


@dataclass(frozen=True)
class Suite:
    title: str
    preparer: str
    """The function of this package that prepares an item, as module.function."""
    items: tuple[str, ...]
    runners: tuple[str, ...] = (*OURS, "jax")
    one_process: bool = False
    """Whether a runner's items share a process."""
    is_rate: bool = False
    """Whether a larger figure is the better one."""


SUITES = {
    "fit": Suite(
        "Milliseconds for a step of `fit`",
        "training.fit",
        ("floor", *SIX_MODELS),
        (*OURS, "jax", "jax-tf32", "cpu"),
    ),
    "mixed": Suite(
        "Milliseconds for a step of `fit` with `mixed_float16`",
        "training.mixed_fit",
        LARGE_MODELS,
        OURS,
    ),
    "other": Suite(
        "Milliseconds for a step of `fit`, on models of other kinds", "training.fit", OTHER_MODELS
    ),
    "tape": Suite(
        "Milliseconds for a step of an eager gradient loop",
        "training.eager_loop",
        ("mlp", "convnet", "transformer"),
        (*OURS, "torch"),
        one_process=True,
    ),
    "predict": Suite(
        "Milliseconds for a batch of `predict`",
        "inference.predict",
        INFERENCE_MODELS,
        one_process=True,
    ),
    "predict-one": Suite(
        "Milliseconds for `predict` of one sample",
        "inference.predict_one",
        ("mlp", "bilstm"),
        one_process=True,
    ),
    "call": Suite(
        "Milliseconds for `model(x)` at batch 1",
        "inference.call",
        INFERENCE_MODELS,
        (*OURS, "torch"),
        one_process=True,
    ),
    "session": Suite(
        "Milliseconds for a frozen graph through `TF_SessionRun`, at batch 1",
        "inference.session",
        INFERENCE_MODELS,
        one_process=True,
    ),
    "matmul": Suite(
        "TFLOP/s of square matrix products",
        "operators.product",
        PRODUCTS,
        (*OURS, "torch"),
        one_process=True,
        is_rate=True,
    ),
    "bandwidth": Suite(
        "TB/s of ops on 256 MiB", "operators.stream", STREAMS, one_process=True, is_rate=True
    ),
    "eager": Suite(
        "Microseconds for a small eager op",
        "operators.small_op",
        EAGER_OPS,
        (*OURS, "jax", "cpu"),
        one_process=True,
    ),
    "cold": Suite(
        "Seconds for a first epoch of two steps, with empty caches",
        "training.first_epoch",
        SIX_MODELS,
        (*OURS, "jax", "cpu"),
    ),
    "warm": Suite(
        "Seconds for that epoch with the shader cache that `cold` has filled",
        "training.first_epoch",
        SIX_MODELS,
        OURS,
    ),
}
