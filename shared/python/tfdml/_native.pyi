__version__: str

class Adapter:
    name: str
    driver_version: str
    rejection: str
    driver_model: str
    feature_level: str
    memory_bytes: int
    dedicated_memory_bytes: int
    vendor_id: int
    device_id: int
    gpu_number: int
    software: bool
    integrated: bool

class DirectmlStatus:
    mode: str
    library: str
    version: str
    problem: str

def directml_status() -> DirectmlStatus: ...
def directml_trial(gpu_number: int) -> str: ...
def api() -> str: ...
def api_problem() -> str: ...
def shader_compiler_version() -> str: ...
def adapters() -> list[Adapter]: ...
def probe(gpu_number: int) -> str: ...
def counters() -> list[tuple[str, int]]: ...
def ops() -> list[tuple[str, str]]: ...
