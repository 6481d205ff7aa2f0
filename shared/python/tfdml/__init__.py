"""TensorFlow on DirectX 12 and Vulkan GPUs.

TensorFlow finds the device by itself. Import this package only to inspect it; doing so does not
import TensorFlow.
"""

from tfdml import _dll_path, directml  # noqa: F401
from tfdml._native import __version__
from tfdml.core import Adapter, adapters, stats

__all__ = ["Adapter", "__version__", "adapters", "directml", "stats"]
