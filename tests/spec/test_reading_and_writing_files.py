import errno
import os
import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_files import SAVED_AS, written

from popcheck.model import InputError
from popcheck.spec import load_ruleset
from popcheck.spec.files.text import (
    decode,
    read_text,
    replacing,
    require_writable_folder,
    write_text,
)

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@given(
    st.text("a \u00e9\u20ac\u201c\n", max_size=30),
    st.sampled_from([way for way in SAVED_AS if way.startswith(("UTF", "CR", "Windows"))]),
)
def test_text_survives_every_encoding(text, way):
    assert decode(SAVED_AS[way](f"x{text}")) == f"x{text}"


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        *product(["“Snail”", "•", "Правила", "\U0001f3b2"], ["utf-16-le", "utf-16-be"]),
        ("\u4e00\u3000", "utf-16-le"),
    ],
)
def test_utf_16_needs_no_mark_and_no_latin_letter_first(start, encoding):
    text = f"{start} Pop a 6."
    assert decode(text.encode(encoding)) == text


def test_windows_1252_that_was_added_to_a_file_with_a_mark():
    assert decode(b"\xef\xbb\xbfcaf\xe9") == "café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_empty_file_is_called_empty(encoding, tmp_path, caplog):
    (path := tmp_path / "game.toml").write_bytes("".encode(encoding))
    with pytest.raises(InputError, match="the file is empty"):
        load_ruleset(path)
    assert not caplog.records


def test_an_unknown_encoding_is_refused_and_nothing_is_logged(caplog):
    with pytest.raises(UnicodeError):
        decode("サイコロを振って、進む。".encode("shift-jis"))
    assert not caplog.records


@given(st.binary(max_size=40))
def test_any_bytes_are_text_or_are_refused(tmp_path, data):
    (path := tmp_path / "any").write_bytes(data)
    try:
        assert not set(read_text(path)) & {"\0", "\r", "\ufeff"}
    except InputError as refusal:
        assert "plain text" in str(refusal)


@pytest.mark.parametrize(
    "data",
    [b"{\\rtf1 Rules}", b"%PDF-1.7 Rules", b"PK\x03\x04\x14\0", b"\x89PNG\r\n\x1a\n\0\0\0\r"],
)
def test_a_document_or_picture_is_not_taken_for_text(data, tmp_path):
    (path := tmp_path / "rules.txt").write_bytes(data)
    with pytest.raises(InputError, match=r"rules\.txt: .*plain text"):
        read_text(path)


def test_the_size_limit_is_exact(tmp_path):
    assert len(read_text(written(tmp_path, "x" * 2**20))) == 2**20
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        read_text(written(tmp_path, "x" * (2**20 + 1)))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_ctrl_c_leaves_the_old_file_whole(tmp_path):
    path = written(tmp_path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write("half of the new")
        file.flush()
        assert path.read_text() == "old"
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"game.toml": "old"}


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = written(tmp_path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"game\.toml: cannot write it: No space left"):
        write_text(path, "new")
    assert contents(tmp_path) == {"game.toml": "old"}


def in_a_process(code, **streams):
    head = "from pathlib import Path; from popcheck.spec.files.text import write_text"
    return subprocess.run([sys.executable, "-B", "-c", f"{head}\n{code}"], check=False, **streams)


@posix
def test_a_write_that_the_system_cuts_short_leaves_the_old_file_whole(tmp_path):
    path = written(tmp_path, "old")
    quota = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    run = in_a_process(
        f"{quota}; write_text(Path({str(path)!r}), 'x' * 99999)", capture_output=True
    )
    assert b"cannot write it: File too large" in run.stderr
    assert contents(tmp_path) == {"game.toml": "old"}


@posix
def test_standard_output_is_added_to_and_not_replaced(tmp_path):
    log = written(tmp_path, "old ")
    with log.open("a") as stdout:
        in_a_process("write_text(Path('/dev/stdout'), 'new')", stdout=stdout)
    assert log.read_text() == "old new"


@posix
def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = written(tmp_path, "old"), tmp_path / "link"
    real.chmod(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_read_only_file_is_left_alone(tmp_path, monkeypatch):
    path = written(tmp_path, "old")
    # An administrator may write anywhere, so the system's answer is staged.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match="read-only"):
        write_text(path, "new")
    assert contents(tmp_path) == {"game.toml": "old"}


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    file, folder = written(tmp_path, "old"), tmp_path / "new" / "folder"
    require_writable_folder(folder)
    for path in (file / "inside", folder):
        with pytest.raises(InputError, match=f"{path.name}: cannot write it"):
            write_text(path, "new")
    with pytest.raises(InputError, match="cannot write to this folder: it is a file"):
        require_writable_folder(file)
    assert {path.name for path in tmp_path.rglob("*")} == {"game.toml", "new", "folder"}
