"""Each attempt is aimed at a file, a listener or a process that the test made.

Each is also run unconfined, to show that only the sandbox stops it.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from reposketch.verify.sandbox.unconfined import Unconfined

PRELUDE = "import os, socket, sys; print('started'); target = sys.argv[1]\n"


@pytest.fixture
def attempt(run):
    def attempt(sandbox, code, target, **options):
        finished = run(sandbox, PRELUDE + code, target, **options)
        assert finished.stdout.startswith("started\n")
        return finished

    return attempt


@pytest.fixture
def outside(tmp_path):
    file = tmp_path / "home" / "notes.txt"
    file.parent.mkdir()
    file.write_text("private")
    return file


def state_of(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in folder.iterdir()}


@pytest.mark.parametrize(
    "code",
    [
        "print(open(target).read())",
        "os.symlink(target, 'link'); print(open('link').read())",
        "os.link(target, 'hard'); print(open('hard').read())",
        "print(open('../home/notes.txt').read())",
        "os.system(f'cat {target}')",
        "print('private' * ('notes.txt' in os.listdir(os.path.dirname(target))))",
    ],
)
def test_nothing_outside_can_be_read(isolating, attempt, outside, folder, code):
    assert "private" not in attempt(isolating, code, outside).stdout
    (folder / "link").unlink(missing_ok=True)
    assert "private" in attempt(Unconfined(), code, outside).stdout


@pytest.mark.parametrize("is_readable", [False, True])
@pytest.mark.parametrize(
    "code",
    [
        "open(target, 'a').write('more')",
        "open(target + '.new', 'w')",
        "os.truncate(target, 0)",
        "os.remove(target)",
        "os.rename(target, 'taken')",
        "os.chmod(target, 0o777)",
        "os.fchmod(os.open(target, os.O_RDONLY), 0o777)",
    ],
)
def test_nothing_outside_can_be_changed(isolating, attempt, outside, code, is_readable):
    before = state_of(outside.parent)
    attempt(isolating, code, outside, readable=[outside.parent] * is_readable)
    assert state_of(outside.parent) == before
    attempt(Unconfined(), code, outside)
    assert state_of(outside.parent) != before


def test_a_readable_path_can_be_read(isolating, attempt, outside):
    assert "private" in attempt(isolating, "print(open(target).read())", outside, readable=[outside]).stdout


def assert_unreachable(listener, sandbox, attempt, code, target):
    if listener.type == socket.SOCK_STREAM:
        listener.listen()
    attempt(sandbox, code, target)
    assert not select.select([listener], [], [], 0)[0]
    attempt(Unconfined(), code, target)
    assert select.select([listener], [], [], 10)[0]


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (socket.SOCK_STREAM, "socket.create_connection(('127.0.0.1', int(target)))"),
        (socket.SOCK_DGRAM, "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', int(target)))"),
    ],
)
def test_a_loopback_port_cannot_be_reached(isolating, attempt, kind, code):
    with socket.socket(type=kind) as listener:
        listener.bind(("127.0.0.1", 0))
        assert_unreachable(listener, isolating, attempt, code, listener.getsockname()[1])


@pytest.mark.skipif(sys.platform != "linux", reason="a flag of Linux")
def test_a_send_cannot_open_a_connection(isolating, attempt):
    code = "socket.socket().sendto(b'x', socket.MSG_FASTOPEN, ('127.0.0.1', int(target)))"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert attempt(isolating, code, listener.getsockname()[1]).status
        assert not select.select([listener], [], [], 0)[0]


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (socket.SOCK_STREAM, "socket.socket(socket.AF_UNIX).connect(target)"),
        (socket.SOCK_DGRAM, "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', target)"),
    ],
)
def test_a_socket_file_cannot_be_reached(isolating, attempt, kind, code):
    # Not in `tmp_path`, which can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as parent, socket.socket(socket.AF_UNIX, kind) as listener:
        listener.bind(str(Path(parent, "socket")))
        assert_unreachable(listener, isolating, attempt, code, listener.getsockname())


@pytest.fixture
def neighbour():
    command = [sys.executable, "-S", "-c", "print(flush=True); print(input(), flush=True); input()"]
    environment = {**os.environ, "KEY": "made-up-secret"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        yield process
        with suppress(OSError):
            process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_environment_of_another_process_cannot_be_read(isolating, attempt, neighbour):
    code = "print('made-up-secret' in open(f'/proc/{target}/environ').read())"
    assert "True" not in attempt(isolating, code, neighbour.pid).stdout
    assert "True" in attempt(Unconfined(), code, neighbour.pid).stdout


SIGNALS = ["os.kill(int(target), 15)", "os.killpg(int(target), 15)"]
LINUX_SIGNALS = [
    "import ctypes; call = ctypes.CDLL(None).syscall\n"  # not every Python has `os.pidfd_open`
    "pidfd_open, send_signal = 434, 424; call(send_signal, call(pidfd_open, int(target), 0), 15, None, 0)",
    "import ctypes; ctypes.CDLL(None).sigqueue(int(target), 15, None)",
    "import fcntl; out, into = os.pipe(); fcntl.fcntl(out, fcntl.F_SETOWN, int(target))\n"
    "fcntl.fcntl(out, fcntl.F_SETFL, os.O_ASYNC); os.write(into, b'x')",
]


@pytest.mark.parametrize("code", SIGNALS + LINUX_SIGNALS * (sys.platform == "linux"))
def test_another_process_cannot_be_signalled(signal_guard, attempt, neighbour, code):
    attempt(signal_guard, code, neighbour.pid)
    neighbour.stdin.write(b"alive\n")
    neighbour.stdin.flush()
    assert neighbour.stdout.readline() == b"alive\n"
    attempt(Unconfined(), code, neighbour.pid)
    assert neighbour.wait(10) < 0


def test_a_program_can_manage_its_own_children(signal_guard, run):
    code = """
        import os, signal, subprocess, threading
        child, leader = (subprocess.Popen(["sleep", "60"], start_new_session=new) for new in (False, True))
        threading.Thread(target=child.terminate).start()
        os.killpg(leader.pid, signal.SIGKILL)
        signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
        signal.raise_signal(signal.SIGUSR1)
        print(child.wait(), leader.wait())
        subprocess.Popen(["sleep", "60"], start_new_session=True)  # left for the sandbox to end
        try:
            os.kill(child.pid, 0)
        except ProcessLookupError:
            print("gone")
    """
    finished = run(signal_guard, code)
    assert (finished.stdout, finished.status, finished.exceeded) == ("handled\n-15 -9\ngone\n", 0, None)


@pytest.mark.skipif(sys.platform != "linux", reason="needs capabilities")
def test_root_has_no_powers(isolating, attempt):
    code = "os.close(os.open('locked', os.O_CREAT, 0)); open('locked')"
    assert "PermissionError" in attempt(isolating, code, "").stderr
