"""Wiping, formatting or repartitioning a device."""

from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.shell.commands import Command
from kcpgit.shell.expansion import is_known, resolve
from kcpgit.shell.options import Options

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

TRIGGERS = (" /dev", " dd ", "/dd ", *_ERASERS, *_PARTITIONERS, *_ERASING_WORDS, "lvremove", "vgremove")


def check(command: Command, scene: Scene) -> Decision | None:
    disks = [path for path in _overwritten(command) if _is_disk(resolve(path, command.cwd) or path)]
    if not disks and not _erases_unnamed_device(command):
        return None
    what = f"the device {quoted(disks[0])}" if disks else "a device"
    reason = f"This overwrites {what}, and what it holds cannot be brought back."
    return Decision("deny", f"{reason} Work on an image file, or ask the user to run it.", "device")


def _is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path[5:].startswith((*_DISKS, "$", "*"))


def _overwritten(command: Command) -> list[str]:
    program, arguments = command.program, command.argv[1:]
    operands = Options(arguments).operands
    if program in ("dd", "dcfldd"):
        return command.writes + [word[3:] for word in arguments if word.startswith("of=")]
    if program in ("cp", "mv", "ddrescue"):
        return command.writes + operands[1:]
    return command.writes + (operands if program in ("tee", "shred", "truncate") or _erases(command) else [])


def _erases(command: Command) -> bool:
    program, arguments = command.program, command.argv[1:]
    if program in _PARTITIONERS:
        changes = {"mklabel", "mkpart", "rm", "--zap-all", "-Z"} & {*arguments}
        return bool(changes) or not ("print" in arguments or Options(arguments).has("-l --list -p --print --dump"))
    if program in _ERASING_WORDS:
        return any(word in arguments for word in _ERASING_WORDS[program]) and not Options(arguments).has("--no-act")
    return program.replace("_", ".").partition(".")[0] in _ERASERS


def _erases_unnamed_device(command: Command) -> bool:
    """Volume managers name devices their own way, and a variable may hold one."""
    if command.program in ("lvremove", "vgremove"):
        return bool(Options(command.argv[1:]).operands)
    by_own_name = command.program in ("diskutil", "zpool")
    return _erases(command) and (by_own_name or command.argv[-1].startswith("/dev/") or not is_known(command.argv[-1]))
