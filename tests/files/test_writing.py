import errno
import os
import signal
import stat
import struct
import subprocess
import sys

import pytest

from tfkeys.files.disk import InputError
from tfkeys.files.writing import FileChange, overwrite, write_all

BEFORE = {"a.tf": "old a", "b.tf": "old b"}
CHANGES = {
    "new.tf": FileChange(None, "new"),
    "a.tf": FileChange("old a", "new a"),
    "b.tf": FileChange("old b", "new b"),
}
ACCESS_ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in BEFORE.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def before_replacing(monkeypatch, name, action):
    """Run `action` once, just before a draft takes this file's place."""
    replace, pending = os.replace, [action]

    def intercepted(source, target):
        if os.path.basename(target) == name and pending:
            pending.pop()()
        replace(source, target)

    monkeypatch.setattr(os, "replace", intercepted)


def disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_every_file_is_written_and_no_draft_is_left(folder):
    write_all(CHANGES)
    assert texts(folder) == {"a.tf": "new a", "b.tf": "new b", "new.tf": "new"}


def test_a_byte_order_mark_and_stray_bytes_stay(folder):
    (folder / "a.tf").write_bytes(b"\xef\xbb\xbf# caf\xe9\r\nold")
    write_all({"a.tf": FileChange("# caf\udce9\r\nold", "# caf\udce9\r\nnew")})
    assert (folder / "a.tf").read_bytes() == b"\xef\xbb\xbf# caf\xe9\r\nnew"


@pytest.mark.parametrize("name", ["b.tf", "new.tf"])
def test_a_file_saved_since_it_was_read_stops_everything(folder, name):
    (folder / name).write_text("saved")
    with pytest.raises(InputError, match=f"{name} changed while"):
        write_all(CHANGES)
    assert texts(folder) == BEFORE | {name: "saved"}


def test_a_save_between_two_writes_is_kept(folder, monkeypatch):
    before_replacing(monkeypatch, "a.tf", lambda: (folder / "b.tf").write_text("saved"))
    with pytest.raises(InputError, match=r"b\.tf changed while"):
        write_all(CHANGES)
    assert texts(folder) == BEFORE | {"b.tf": "saved"}


def test_a_rollback_spares_a_save_and_says_so(folder, monkeypatch):
    before_replacing(monkeypatch, "b.tf", lambda: disk_full((folder / "a.tf").write_text("saved")))
    with pytest.raises(InputError, match=r"a\.tf could not be put back"):
        write_all(CHANGES)
    assert texts(folder) == BEFORE | {"a.tf": "saved"}


def test_a_disk_that_fills_between_two_writes_and_stays_full(folder, monkeypatch):
    before_replacing(monkeypatch, "b.tf", lambda: disk_full(monkeypatch.setattr(os, "fsync", disk_full)))
    with pytest.raises(InputError, match=r"cannot write b\.tf: No space left"):
        write_all(CHANGES)
    assert texts(folder) == BEFORE


def run_python(script):
    prelude = f"import os, resource, signal\nfrom tfkeys.files.writing import *\nchanges = {CHANGES!r}\n"
    return subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True)


@pytest.mark.parametrize("linked", [False, True])
def test_a_file_that_does_not_fit(folder, linked):
    if linked:
        os.link("b.tf", "twin")
    before = texts(folder)
    done = run_python(
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        "write_all(changes | {'b.tf': FileChange('old b', 'x' * 200)})"
    )
    assert "InputError: cannot write b.tf" in done.stderr
    assert texts(folder) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_between_two_writes_puts_the_files_back_and_then_ends_the_process(folder, number):
    done = run_python(
        f"signal.signal({number}, signal.SIG_DFL)\n"
        "replace = os.replace\n"
        f"os.replace = lambda *paths: (replace(*paths), signal.raise_signal({number}))\n"
        "write_all(changes)"
    )
    assert (done.returncode, texts(folder)) == (-number, BEFORE)


def test_an_ignored_signal_stops_nothing(folder, monkeypatch):
    before_replacing(monkeypatch, "a.tf", lambda: signal.raise_signal(signal.SIGHUP))
    handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        write_all(CHANGES)
    finally:
        signal.signal(signal.SIGHUP, handler)
    assert texts(folder)["b.tf"] == "new b"


def test_links_stay_links(folder):
    os.symlink("a.tf", "soft.tf")
    os.link("b.tf", "hard.tf")
    write_all({"soft.tf": CHANGES["a.tf"], "a.tf": CHANGES["a.tf"], "b.tf": FileChange("old b", "b")})
    assert os.path.islink("soft.tf")
    assert texts(folder) == {"a.tf": "new a", "soft.tf": "new a", "b.tf": "b", "hard.tf": "b"}


def test_one_file_cannot_take_two_edits(folder):
    os.symlink("a.tf", "soft.tf")
    with pytest.raises(InputError, match="are one file"):
        write_all({"a.tf": CHANGES["a.tf"], "soft.tf": FileChange("old a", "other")})
    assert texts(folder)["a.tf"] == "old a"


def test_the_mode_stays_and_a_new_file_gets_the_usual_one(folder):
    os.chmod("a.tf", 0o440)
    write_all(CHANGES)
    assert stat.S_IMODE(os.stat("a.tf").st_mode) == 0o440
    assert os.stat("new.tf").st_mode == os.stat("b.tf").st_mode


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_chown", [True, False])
def test_the_owner_stays(folder, monkeypatch, may_chown):
    def refuse(*_):
        raise PermissionError

    os.chown("a.tf", 1234, 5678)
    if not may_chown:
        monkeypatch.setattr(os, "chown", refuse)
    write_all(CHANGES)
    assert (os.stat("a.tf").st_uid, os.stat("a.tf").st_gid) == (1234, 5678)
    assert texts(folder) == {"a.tf": "new a", "b.tf": "new b", "new.tf": "new"}


def acl_for(user):
    """Linux's encoding of: the owner, this user, the group and the mask may read and write."""
    entries = [(0x01, 6, -1), (0x02, 6, user), (0x04, 6, -1), (0x10, 6, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_access_lists_stay_and_a_new_file_inherits_its_folders(folder):
    try:
        os.setxattr("a.tf", ACCESS_ACL, acl_for(1234))
        os.setxattr(folder, DEFAULT_ACL, acl_for(5678))
    except (AttributeError, OSError):
        pytest.skip("this file system has no POSIX ACLs")
    write_all(CHANGES)
    assert os.getxattr("a.tf", ACCESS_ACL) == acl_for(1234)
    assert ACCESS_ACL not in os.listxattr("b.tf")
    assert os.getxattr("new.tf", ACCESS_ACL) == acl_for(5678)


def test_overwrite_takes_a_file_that_exists_or_not(folder):
    overwrite("a.tf", "1")
    overwrite("c.tf", "2")
    assert texts(folder) == BEFORE | {"a.tf": "1", "c.tf": "2"}
