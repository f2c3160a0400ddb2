"""The QEMU command that boots the firmware."""

from pathlib import Path

from . import process
from .build import Firmware
from .layout import ENGINE_HEADER

QEMU = "qemu-system-arm"


def escape(path: Path) -> str:
    """For the value of a QEMU option."""
    return str(path).replace(",", ",,")


def load_raw(file: Path, address: int) -> list[str]:
    return ["-device", f"loader,file={escape(file)},addr={address:#x},force-raw=on"]


def command(firmware: Firmware) -> list[str]:
    """With no monitor, network, semihosting or serial port; the caller adds the last."""
    process.require(QEMU)
    return [
        *(QEMU, "-machine", "mps2-an386", "-accel", "tcg,tb-size=32"),
        *("-nodefaults", "-no-user-config", "-display", "none", "-no-reboot"),
        *("-kernel", str(firmware.harness_elf)),
        *load_raw(firmware.engine_bin, ENGINE_HEADER.start),
    ]
