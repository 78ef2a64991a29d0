"""System call filters for what Landlock leaves open: sockets, file modes, keys, shared memory and signals."""

import errno
import struct
from collections.abc import Iterator
from typing import NamedTuple

# Each call's number on x86_64 and on aarch64, which lacks the oldest ones.
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
REFUSED = {
    "connect": (42, 203),
    "bind": (49, 200),
    "listen": (50, 201),
    "io_uring_setup": (425, 425),  # it makes calls that no filter sees
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "file_setattr": (469, 469),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "unshare": (272, 97),
    "bpf": (321, 280),
}
UNSUPPORTED = {
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}
# A filter cannot tell the scratch copy from the user's files, and an error would break `shutil.copy`.
IGNORED = {"chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452)}
SOCKET, SOCKETPAIR, KILL, PRLIMIT = (41, 198), (53, 199), (62, 129), (302, 261)
SENDTO, SENDMSG, SENDMMSG = (44, 206), (46, 211), (307, 269)
FCNTL, IOCTL, SECCOMP = (72, 25), (16, 29), (317, 277)
# Each one's first argument is a process. `pidfd_send_signal` needs what `pidfd_open` gives.
NAME_A_PROCESS = {
    "kill": KILL,
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "pidfd_open": (434, 434),
}

AF_UNIX, AF_INET, AF_INET6 = 1, 2, 10
SOCK_STREAM, SOCK_TYPE_MASK, IPPROTO_TCP = 1, 0xF, 6
MSG_FASTOPEN = 0x20000000  # connects without `connect`
EVERY_PROCESS = 0xFFFFFFFF
X32_CALLS = 0x40000000
SET_OWNER, SET_SOCKET_OWNER = (8, 15), (0x8901, 0x8902)
NEW_LISTENER = 8

LOAD, AND, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
NUMBER_OFFSET, MACHINE_OFFSET, ARGUMENTS_OFFSET = 0, 4, 16
ALLOW, FAIL_WITH, ASK_LISTENER = 0x7FFF0000, 0x00050000, 0x7FC00000


class Instruction(NamedTuple):
    code: int
    value: int
    skip_if_true: int = 0
    skip_if_false: int = 0


REFUSE = Instruction(RETURN, FAIL_WITH | errno.EACCES)
Rule = tuple[tuple[int, int | None], list[Instruction]]


def filter_program(machine: str) -> bytes:
    """The filter as classic BPF, for one of `MACHINES`."""
    return _program(machine, _rules())


def signals_program(machine: str) -> bytes:
    """A second filter, for a Landlock that cannot confine signals. It has the launcher judge each one."""
    return _program(machine, _signal_rules())


def _program(machine: str, rules: Iterator[Rule]) -> bytes:
    program = [
        Instruction(LOAD, MACHINE_OFFSET),
        *_only(MACHINES[machine]),
        Instruction(LOAD, NUMBER_OFFSET),
        *_refuse_if(IF_AT_LEAST, X32_CALLS),
    ]
    for numbers, checks in rules:
        if (number := numbers[list(MACHINES).index(machine)]) is not None:
            program += [
                Instruction(IF_EQUAL, number, 0, len(checks) + 1),
                *checks,
                Instruction(RETURN, ALLOW),
            ]
    program.append(Instruction(RETURN, ALLOW))
    return b"".join(struct.pack("<HBBI", code, true, false, value) for code, value, true, false in program)


def _rules() -> Iterator[Rule]:
    for calls, error in ((REFUSED, errno.EACCES), (UNSUPPORTED, errno.ENOTSUP), (IGNORED, 0)):
        yield from ((numbers, [Instruction(RETURN, FAIL_WITH | error)]) for numbers in calls.values())
    # A stream is useless without `connect` or `bind`. It may still be made, so that the checks
    # get to see what the code wanted it for, and asyncio gets its pair.
    stream = [_argument(1), Instruction(AND, SOCK_TYPE_MASK), *_only(SOCK_STREAM)]
    family = [_argument(0), *_only(AF_UNIX, AF_INET, AF_INET6)]
    yield SOCKET, [*family, *stream, _argument(2), *_only(0, IPPROTO_TCP)]
    yield SOCKETPAIR, [_argument(0), *_only(AF_UNIX), *stream]
    for numbers, flags in ((SENDTO, 3), (SENDMSG, 2), (SENDMMSG, 3)):
        yield numbers, [_argument(flags), *_refuse_if(IF_ANY_BIT, MSG_FASTOPEN)]
    yield KILL, [_argument(0), *_refuse_if(IF_EQUAL, EVERY_PROCESS)]
    yield PRLIMIT, [_argument(0), *_only(0)]


def _signal_rules() -> Iterator[Rule]:
    yield from ((numbers, [Instruction(RETURN, ASK_LISTENER)]) for numbers in NAME_A_PROCESS.values())
    # A file's owner is sent SIGIO.
    for numbers, commands in ((FCNTL, SET_OWNER), (IOCTL, SET_SOCKET_OWNER)):
        yield (
            numbers,
            [_argument(1), *(step for command in commands for step in _refuse_if(IF_EQUAL, command))],
        )
    # Or the code could judge for itself, once the launcher is gone.
    yield SECCOMP, [_argument(1), *_refuse_if(IF_ANY_BIT, NEW_LISTENER)]


def _argument(index: int) -> Instruction:
    """Loads the argument's low half, which is all that the kernel reads of an `int`."""
    return Instruction(LOAD, ARGUMENTS_OFFSET + 8 * index)


def _only(*values: int) -> list[Instruction]:
    return [
        *(Instruction(IF_EQUAL, value, len(values) - index) for index, value in enumerate(values)),
        REFUSE,
    ]


def _refuse_if(test: int, value: int) -> list[Instruction]:
    return [Instruction(test, value, 0, 1), REFUSE]
