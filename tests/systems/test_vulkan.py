import shutil

import pytest

from reprokit.bundle.environment import Environment, Vulkan
from reprokit.execute.machine import describe_machine, parse_vulkan_drivers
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
