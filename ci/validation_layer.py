"""Gathers what the Vulkan validation layer says in a whole tree of processes."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The layer greets each Vulkan instance with this, at the level "info".
GREETING = "Khronos Validation Layer Active"
ERROR = "Validation Error"
MOST_LINES_SHOWN = 40


def run_validated(run: Callable[[dict[str, str]], bool]) -> bool:
    """Calls `run` with the variables that turn the layer on. Fails on an error, or on silence."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as reader:
        # Every process would empty a plain file, and tests capture standard output.
        pipe = Path(folder, "messages")
        os.mkfifo(pipe)
        settings = Path(folder, "vk_layer_settings.txt")
        settings.write_text(
            "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
            "khronos_validation.report_flags = error,info\n"
            f"khronos_validation.log_filename = {pipe}\n"
        )
        reading = reader.submit(pipe.read_text, errors="replace")
        with pipe.open("w"):  # Keeps the pipe open between one process and the next.
            passed = run(
                {
                    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
                    "VK_LAYER_SETTINGS_PATH": str(settings),
                }
            )
        messages = reading.result()

    errors = [line for line in messages.splitlines() if ERROR in line]
    if errors:
        print(f"The Vulkan validation layer reported {len(errors)} errors:")
        print("\n".join(errors[:MOST_LINES_SHOWN]))
        return False
    if GREETING not in messages:
        print("The Vulkan validation layer never ran.")
        return False
    return passed
