"""Wiping, formatting or repartitioning a device."""

import re

from kcpgit.guard.context import GuardContext
from kcpgit.guard.decision import Decision, deny, quoted
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions

_ERASERS = ("mkfs", "mke2fs", "mkswap", "mkdosfs", "mkntfs", "newfs", "blkdiscard", "pvcreate", "pvremove")
_PARTITIONERS = ("fdisk", "sfdisk", "cfdisk", "gdisk", "sgdisk", "parted")
# Programs that erase only when given one of these words.
_ERASING_WORDS = {
    "wipefs": ("-a", "--all", "-af", "-fa", "-o", "--offset"),
    "badblocks": ("-w", "-wsv", "-svw", "-ws"),
    "cryptsetup": ("luksFormat", "luksErase", "erase"),
    "hdparm": ("--security-erase", "--security-erase-enhanced"),
    "mdadm": ("--zero-superblock", "--create"),
    "nvme": ("format", "sanitize"),
    "diskutil": ("eraseDisk", "eraseVolume", "zeroDisk", "randomDisk", "secureErase", "partitionDisk", "reformat"),
    "zpool": ("destroy", "labelclear"),
}
_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "mem")

_WINDOWS_DISK = re.compile(r"(?i)[\\/]{1,2}\.[\\/]?(physicaldrive|[a-z]:$)")
_ERASING_CMDLETS = (
    *("format-volume", "clear-disk", "initialize-disk", "remove-partition"),
    *("remove-virtualdisk", "remove-storagepool", "reset-physicaldisk"),
)
_DISKPART_ERASING = ("clean", "format", "delete", "convert")

TRIGGERS = (
    *(" /dev", " dd ", "/dd ", "lvremove", "vgremove", "diskpart", "format com", "vssadmin"),
    *(*_ERASERS, *_PARTITIONERS, *_ERASING_WORDS),
)


def check(command: Command, context: GuardContext) -> Decision | None:
    disks = [path for path in _overwritten(command) if _is_disk(path, command.cwd)]
    if disks:
        what = f"the device {quoted(disks[0])}"
    elif _erases_unnamed_device(command) or _erases_windows_device(command):
        what = "a device"
    else:
        return None
    reason = f"This overwrites {what}, and what it holds cannot be brought back."
    return deny("device", f"{reason} Work on an image file, or ask the user to run it.")


def _is_disk(name: str, cwd: str) -> bool:
    if _WINDOWS_DISK.match(name):
        return True
    path = paths.resolve(name, cwd) or name
    return path.startswith("/dev/") and path.removeprefix("/dev/").startswith((*_DISKS, "$", "*"))


def _overwritten(command: Command) -> list[str]:
    arguments = command.argv[1:]
    operands = GivenOptions(arguments).operands
    if command.program in ("dd", "dcfldd"):
        return command.writes + [word.removeprefix("of=") for word in arguments if word.startswith("of=")]
    if command.program in ("cp", "mv", "ddrescue"):
        return command.writes + operands[1:]
    if command.program in ("tee", "shred", "truncate") or _erases(command):
        return command.writes + operands
    return command.writes


def _erases(command: Command) -> bool:
    program = command.program
    arguments = command.argv[1:]
    if program in _PARTITIONERS:
        changes = any(word in arguments for word in ("mklabel", "mkpart", "rm", "--zap-all", "-Z"))
        only_lists = "print" in arguments or GivenOptions(arguments).has("-l --list -p --print --dump")
        return changes or not only_lists
    if program in _ERASING_WORDS:
        is_dry_run = GivenOptions(arguments).has("--no-act")
        return not is_dry_run and any(word in arguments for word in _ERASING_WORDS[program])
    family = re.split("[._]", program)[0]  # As in mkfs.ext4 and newfs_apfs.
    return family in _ERASERS


def _erases_unnamed_device(command: Command) -> bool:
    """Volume managers name devices their own way, and a variable may hold one."""
    if command.program in ("lvremove", "vgremove"):
        return bool(GivenOptions(command.argv[1:]).operands)
    if not _erases(command):
        return False
    last = command.argv[-1]
    return command.program in ("diskutil", "zpool") or last.startswith("/dev/") or not paths.is_known(last)


def _erases_windows_device(command: Command) -> bool:
    program = command.program.lower()
    arguments = [word.lower() for word in command.argv[1:]]
    if program in _ERASING_CMDLETS:
        is_trial = any(word.startswith("-wh") and not word.endswith("$false") for word in arguments)
        return not is_trial and "-?" not in arguments
    if program == "format":
        return any(re.fullmatch(r"[a-z]:[\\/]?|\$.*", word) for word in arguments)
    if program == "diskpart":  # It takes its commands from its input, or from a file that is not read here.
        return command.stdin is None or any(word in _DISKPART_ERASING for word in command.stdin.lower().split())
    return program == "vssadmin" and arguments[:1] == ["delete"]
