"""What the native core tells about itself."""

from __future__ import annotations

from dataclasses import dataclass

from tfdml import _native

API_TITLES = {"d3d12": "Direct3D 12", "vulkan": "Vulkan"}


@dataclass(frozen=True)
class Adapter:
    """A GPU, or a software renderer, as the graphics API lists it."""

    name: str
    api: str
    """Either "d3d12" or "vulkan"."""
    driver_version: str
    driver_model: str | None
    """Such as "WDDM 3.2"."""
    feature_level: str | None
    """Direct3D's highest, such as "12_1". Known only for an adapter that TensorFlow gets."""
    vendor_id: int
    device_id: int
    memory_bytes: int
    """What tensors may use."""
    dedicated_memory_bytes: int | None
    software: bool
    integrated: bool
    gpu_number: int | None
    """The N of TensorFlow's /GPU:N, or None if TensorFlow does not get this adapter."""
    rejection: str | None
    """Why TensorFlow does not get this adapter."""


def adapters() -> list[Adapter]:
    """Lists every adapter, fastest first. The first look in a process fixes the list."""
    return [
        Adapter(
            name=adapter.name,
            api=_native.api(),
            driver_version=adapter.driver_version,
            driver_model=adapter.driver_model or None,
            feature_level=adapter.feature_level or None,
            vendor_id=adapter.vendor_id,
            device_id=adapter.device_id,
            memory_bytes=adapter.memory_bytes,
            dedicated_memory_bytes=adapter.dedicated_memory_bytes or None,
            software=adapter.software,
            integrated=adapter.integrated,
            gpu_number=adapter.gpu_number if adapter.gpu_number >= 0 else None,
            rejection=adapter.rejection or None,
        )
        for adapter in _native.adapters()
    ]


def stats() -> dict[str, int]:
    """Returns the core's counters, totalled over all GPUs since the process began."""
    return dict(_native.counters())


def registered_ops() -> list[tuple[str, dict[str, list[str]]]]:
    """Lists each op registration as the op's name and the dtypes of each type attribute."""
    return [(name, _parse_types(types)) for name, types in _native.ops()]


def _parse_types(text: str) -> dict[str, list[str]]:
    constraints = (constraint.split("=") for constraint in text.split(";") if constraint)
    return {attribute: dtypes.split(",") for attribute, dtypes in constraints}
