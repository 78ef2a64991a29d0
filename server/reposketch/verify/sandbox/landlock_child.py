"""Starts a command under Landlock and a seccomp filter, and outlives it to end what it left behind.

Arguments: the two filters in hex, the number of the call `seccomp`, 1 or 0 for whether to use Landlock's
scopes, `r:PATH` or `w:PATH` for each open path, `--`, and the command.
It runs before every sandboxed command, so it imports as little as it can.
"""

import _thread
import ctypes
import errno
import os
import signal
import stat
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH = 1, 1
# Before version 3 (Linux 6.2), Landlock lets any file be truncated.
OLDEST_VERSION, VERSION_WITH_SCOPES = 3, 6

EXECUTE, WRITE_FILE, READ_FILE, READ_FOLDER = 1 << 0, 1 << 1, 1 << 2, 1 << 3
MAKE_DEVICE, TRUNCATE = 1 << 6 | 1 << 11, 1 << 14
ALL_RIGHTS = (1 << 15) - 1
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
RIGHTS = {"r": EXECUTE | READ_FILE | READ_FOLDER, "w": ALL_RIGHTS & ~MAKE_DEVICE}
SCOPE_SIGNALS = 1 << 1

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38
INSTRUCTION_BYTES = 8
CAPABILITY_VERSION, CAPABILITY_BYTES = 0x20080522, 24
CANNOT_START = 126

SET_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 1 << 3, 1 << 5
RECEIVE, ANSWER, GO_AHEAD = 0xC0502100, 0xC0182101, 1
QUESTION = struct.Struct("=Q24xQ40x")  # its id, and the call's first argument


def call(function: str, *arguments: object) -> int:
    values = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def restrict_files(grants: list[str], has_scopes: bool) -> None:
    handled = struct.pack("QQQ", ALL_RIGHTS, 0, SCOPE_SIGNALS if has_scopes else 0)
    ruleset = call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for grant in grants:
        kind, _, path = grant.partition(":")
        target = os.open(path, os.O_PATH)
        rights = RIGHTS[kind] if stat.S_ISDIR(os.fstat(target).st_mode) else RIGHTS[kind] & FILE_RIGHTS
        call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
        os.close(target)
    call("syscall", RESTRICT_SELF, ruleset, 0)


def restrict_calls(seccomp: int, program_in_hex: str, flags: int = 0) -> int:
    program = bytes.fromhex(program_in_hex)
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // INSTRUCTION_BYTES, ctypes.addressof(instructions))
    return call("syscall", seccomp, SET_FILTER, flags, header)


def start(settings: list[str], command: list[str]) -> int:
    """Gives the child's id."""
    general, for_signals, seccomp, uses_scopes, *grants = settings
    version = call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    if version < OLDEST_VERSION:
        raise OSError(f"Landlock version {version} is too old")
    has_scopes = version >= VERSION_WITH_SCOPES and uses_scopes == "1"
    call("prctl", SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    listener = None if has_scopes else listen_for_signals(int(seccomp), for_signals)
    if child := os.fork():
        if listener is not None:
            _thread.start_new_thread(judge_signals, (listener,))
        return child
    try:
        restrict_files(grants, has_scopes)
        restrict_calls(int(seccomp), general)
        call("capset", struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(CAPABILITY_BYTES))  # root's powers
        os.execv(command[0], command)
    except OSError as error:
        print(f"Cannot start the sandbox: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(CANNOT_START)


def listen_for_signals(seccomp: int, program: str) -> int | None:
    """The listener closes when the command starts. None where a container holds the only one allowed."""
    try:
        return restrict_calls(seccomp, program, NEW_LISTENER | WAIT_KILLABLE)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        return None


def judge_signals(listener: int) -> None:
    """Lets one through only to this process's descendants. Should this process end, all are refused."""
    while True:
        question = ctypes.create_string_buffer(QUESTION.size)
        try:
            call("ioctl", listener, RECEIVE, question)
            number, argument = QUESTION.unpack(question.raw)
            refusal = refusal_of(ctypes.c_int(argument).value)
            call(
                "ioctl",
                listener,
                ANSWER,
                struct.pack("=QqiI", number, 0, -refusal, 0 if refusal else GO_AHEAD),
            )
        except OSError:  # The sender was interrupted or has ended.
            continue


def refusal_of(target: int) -> int:
    """An error number, or 0. A group cannot span sessions, so one member of ours makes it ours."""
    if not target:
        return 0
    found = [target] if target > 0 else [pid for pid in processes() if family_of(pid)[1] == -target]
    if any(map(is_descendant, found)):
        return 0
    return errno.EPERM if any(family_of(pid) != (0, 0) for pid in found) else errno.ESRCH


def family_of(pid: int) -> tuple[int, int]:
    """Its parent and its group, or zeros if it is gone."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:  # noqa: PTH123
            _, parent, group, *_ = file.read().rpartition(b")")[2].split()
    except OSError, ValueError:
        return 0, 0
    return int(parent), int(group)


def is_descendant(pid: int) -> bool:
    while pid := family_of(pid)[0]:
        if pid == os.getpid():
            return True
    return False


def processes() -> list[int]:
    return [int(entry.name) for entry in os.scandir("/proc") if entry.name.isdigit()]


def is_child(pid: int) -> bool:
    try:
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def end_children() -> None:
    """Orphans come to this process, so ending its children until none is left ends them all."""
    while children := list(filter(is_child, processes())):
        for pid in children:
            call("kill", pid, signal.SIGKILL)  # Unlike `os.kill`, it lets the judge's thread run.
        for pid in children:
            os.waitpid(pid, 0)


def main() -> int:
    divider = sys.argv.index("--")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    call("prctl", SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    call("prctl", SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)
    try:
        child = start(sys.argv[1:divider], sys.argv[divider + 1 :])
        while (ended := os.wait())[0] != child:
            pass
    finally:
        end_children()
    status = os.waitstatus_to_exitcode(ended[1])
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(main())
