"""`tutor run`, where a script meets its own folder and a real terminal."""

import json
import os
import signal
from pathlib import Path

from tests.processes import descendants, eventually, needs_proc, wait_until_gone


def test_a_file_named_like_a_library_is_pointed_out_and_breaks_nothing(tutor, tmp_path):
    for name in ("numpy", "random"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('mine')")
    (tmp_path / "notes.py").write_text("size = 3")
    (tmp_path / "main.py").write_text("import notes, numpy as np\nnp.ones(notes.size) + np.ones(2)")
    found = json.loads(tutor("run", "main.py", "--json").stdout)
    assert (found["error"]["type"], found["error"]["line"]) == ("ValueError", 2)
    assert "(3,)" in found["error"]["explanation"]
    assert "`my_numpy.py`" in found["warnings"][0]["explanation"]


@needs_proc
def test_ctrl_z_pauses_the_script_and_ctrl_c_interrupts_it(terminal, tmp_path):
    (tmp_path / "main.py").write_text("import time\nprint('hello', input('who? '))\nwhile True: time.sleep(0.01)")
    screen = terminal("run", "main.py")
    screen.wait_for("who?")
    screen.type("you\r")
    screen.wait_for("hello you")
    started = descendants(screen.process.pid)
    screen.press("ctrl+z")
    eventually(lambda: all(") T" in Path(f"/proc/{pid}/stat").read_text() for pid in (screen.process.pid, started[-1])))
    os.kill(screen.process.pid, signal.SIGCONT)
    screen.press("ctrl+c")
    assert screen.wait_for_exit() == 130
    wait_until_gone(started)
