"""Keeps the GPU closed until a script uses it, so that a process may fork after the import.

TensorFlow lists devices again after it loads a plugin, even if it has not listed them yet. A list
that does not exist needs no refreshing: it is made on first use, as it is without plugins.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.errors import NotFoundError

from tfdml.core import adapters


def install(context: Any) -> None:
    original_reinitialize = context.Context.reinitialize_physical_devices
    original_details = context.Context.get_device_details

    def reinitialize_physical_devices(self: Any) -> None:
        if getattr(self, "_physical_devices", ()) is not None:
            original_reinitialize(self)

    def get_device_details(self: Any, device: Any) -> Any:
        try:
            return original_details(self, device)
        except NotFoundError:  # TensorFlow 2.22 can describe only a GPU that it has opened.
            for adapter in adapters():
                if device.name.endswith(f":GPU:{adapter.gpu_number}"):
                    return {"device_name": adapter.name}
            raise

    context.Context.reinitialize_physical_devices = reinitialize_physical_devices
    context.Context.get_device_details = get_device_details
