import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from reposketch_shared.code import formatting
from reposketch_shared.code.formatting import formatted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("a = 1\nb='é😀';c=2", 'a = 1\nb = "é😀"\nc = 2\n'),
        ("a = 1\r\nb='\u2028'\r\nc = 3\r\n", 'a = 1\r\nb = "\u2028"\r\nc = 3\r\n'),
        ("a = 1\n", "a = 1\n"),
        ("def f(:", "def f(:"),
        ("a='\ud800'", "a='\ud800'"),
    ],
)
def test_code_is_formatted_or_left_whole(written, wanted):
    assert formatted(written) == wanted


def test_deeper_code_gets_shorter_lines():
    call = f"f({'a' * 83})\n"
    assert (formatted(call), formatted(call, depth=1)) == (call, f"f(\n    {'a' * 83}\n)\n")


def test_the_users_own_settings_do_not_count(tmp_path, monkeypatch):
    (tmp_path / "ruff").mkdir()
    for folder in (tmp_path, tmp_path / "ruff"):
        (folder / "ruff.toml").write_text('format.quote-style = "single"')
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert formatted("own='a'", depth=9) == 'own = "a"\n'


def test_a_server_that_has_died_is_replaced():
    assert formatted("first=1") == "first = 1\n"
    process = formatting._server(formatting.LINE_LENGTH, os.getpid())._process
    process.kill()
    process.wait()
    assert (formatted("lost=1"), formatted("found=1")) == ("lost=1", "found = 1\n")


def test_an_interrupt_does_not_leave_its_answer_for_the_next_call(monkeypatch):
    def interrupted(server, method, **parameters):
        server._send(id=1, method=method, params=parameters)
        raise KeyboardInterrupt

    formatted("warm=1")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(formatting.RuffServer, "_ask", interrupted)
        formatted("one=1")
    assert formatted("two=2") == "two = 2\n"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(formatted, (f"a={n}" for n in range(200)))) == [f"a = {n}\n" for n in range(200)]
