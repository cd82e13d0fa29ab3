"""A slow command shows that it is at work, and its output stays clean."""

import io
import sys
import threading

import pytest

from tfkeys.cli import progress


@pytest.fixture(autouse=True)
def capable_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_status = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        written = super().write(text)
        if "roots done" in text:
            self.has_status.set()
        return written


def test_the_status_line_is_erased_before_the_command_prints(monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := Terminal())
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress.showing_progress("check"):
        progress.set_status("1 of 2 roots done")
        assert terminal.has_status.wait(60)
        print("0 errors")
    assert "tfkeys check: 1 of 2 roots done (" in terminal.getvalue()
    assert " s)\r\x1b[K0 errors" in terminal.getvalue()


def test_nothing_is_shown_in_a_log(capsys):
    log = sys.stderr
    with progress.showing_progress("check"):
        assert sys.stderr is log
    assert capsys.readouterr().err == ""


def test_nothing_is_shown_on_a_terminal_that_cannot_erase_a_line(monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.showing_progress("check"):
        assert sys.stderr is terminal


def test_the_status_line_stays_off_a_pager_that_shows_the_output(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_UPDATES", 0.001)
    monkeypatch.setattr(sys, "stdout", pipe := io.StringIO())
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.showing_progress("list"):
        progress.set_status("1 of 2 roots done")
        assert not sys.stdout.isatty()
        assert terminal.has_status.wait(60)
        sys.stdout.writelines(["aws_vpc.main\n"])
        terminal.has_status.clear()
        assert not terminal.has_status.wait(0.2)
        assert terminal.getvalue().endswith("\r\x1b[K")
    assert pipe.getvalue() == "aws_vpc.main\n"
