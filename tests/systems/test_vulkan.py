import json
import shutil

import pytest

from reprokit.bundle.environment import Environment, Vulkan
from reprokit.bundle.model import Bundle
from reprokit.execute.events import Events
from reprokit.execute.machine import describe_machine, parse_vulkan_drivers
from reprokit.execute.outcome import Outcome
from reprokit.failure.signature import DEVICE_FAULT
from reprokit.oracle.judge import Judge
from reprokit.report.environment_text import environment_text

# The first device is in the spelling of older tools, and on Windows.
SUMMARY = """Devices:
========
GPU0:\r
\tapiVersion         = 4202651 (1.2.155)\r
\tdriverVersion      = 1933328384 (0x733c4000)\r
\tdeviceType         = PHYSICAL_DEVICE_TYPE_DISCRETE_GPU\r
\tdeviceName         = GeForce RTX 2070\r
\tdriverName         = NVIDIA\r
\tdriverInfo         = 460.89\r
GPU1:
\tapiVersion         = 1.3.230
\tdriverVersion      = 0.0.1
\tdeviceType         = PHYSICAL_DEVICE_TYPE_CPU
\tdeviceName         = llvmpipe (LLVM 15.0.6, 256 bits)
\tdriverInfo         =
\tconformanceVersion = 1.3.1.1
"""


def test_each_device_has_its_driver_and_api_version():
    drivers = parse_vulkan_drivers(SUMMARY)
    assert [(each.name, each.version, each.api, each.software) for each in drivers] == [
        ("NVIDIA", "460.89", "1.2.155", False),
        (None, "0.0.1", "1.3.230", True),
    ]
    shown = environment_text(Environment(vulkan=Vulkan(drivers=drivers)))
    assert "GeForce RTX 2070, driver 460.89, Vulkan 1.2.155" in shown


@pytest.mark.skipif(not shutil.which("vulkaninfo"), reason="vulkaninfo is not installed")
def test_the_real_software_driver_is_recorded():
    vulkan = describe_machine().vulkan
    if not (vulkan and any("llvmpipe" in device for device in vulkan.devices)):
        pytest.skip("Mesa's software driver is not installed")
    (driver,) = (each for each in vulkan.drivers if each.software)
    assert driver.version.startswith("Mesa ") and driver.api.startswith("1.")


@pytest.mark.parametrize(
    ("seen_on", "run_on", "verdict"),
    [
        ("GeForce RTX 2070", "llvmpipe (LLVM 15.0.6, 256 bits)", "unavailable"),
        ("GeForce RTX 2070", "GeForce RTX 2070", "passed"),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe (LLVM 19.1.7, 256 bits)", "passed"),
    ],
)
def test_a_software_device_cannot_clear_a_failure_on_a_gpu(seen_on, run_on, verdict):
    bundle = Bundle(
        failure={"kind": "crash", "type": DEVICE_FAULT, "message": "VK_ERROR_DEVICE_LOST"},
        reproducer={"command": ["python", "k.py"], "files": {"k.py": ""}},
        environment=Environment(vulkan=Vulkan(devices=[seen_on])),
    )
    device = {"event": "DeviceFacts", "kind": "vulkan", "present": True, "name": run_on, "time": 0}
    outcome = Outcome(None, events=Events({"1.events": json.dumps(device) + "\n"}))
    assert Judge(bundle)(outcome).verdict == verdict
