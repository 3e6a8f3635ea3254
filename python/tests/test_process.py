"""The command, files, threads, signals and forks."""

import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import pytest

from rockfall import EngineError, InputError, World

SCENE = """
static = [{ name = "hill", shape = { type = "heightfield", heights = [[0, 0], [0, 0]], spacing = 4 } }]
body = [{ shape = { type = "box", size = [0.5, 0.4, 0.3] }, position = [1, 1, 1], rotation = "random" }]
gauge = [{ target = "hill" }]
"""


def command(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "rockfall", *words], capture_output=True, text=True, check=False)


def test_a_recording_has_the_bytes_of_the_command_s_files(backend: str) -> None:
    Path("drop.toml").write_text(SCENE)
    outs, named = ["a.csv", "a.npz", "a.usda", "a.tif"], {"events": "e.jsonl", "gauges": "g.csv", "stops": "s.csv"}
    options = [*(f"--out={name}" for name in outs), *(f"--{option}={name}" for option, name in named.items())]
    assert command("run", "drop.toml", f"--backend={backend}", "--steps=45", "--every=7", *options).returncode == 0
    wanted = {name: Path(name).read_bytes() for name in [*outs, *named.values()]}
    for name in wanted:
        Path(name).unlink()
    world = World("drop.toml", backend)
    with world.record(*outs, every=7, **named):
        world.step(20)
        world.step(25)
    assert {name: Path(name).read_bytes() for name in wanted} == wanted


def test_a_recording_that_fails_leaves_the_earlier_file_and_the_world_s_events(drop: dict[str, Any]) -> None:
    Path("run.csv").write_text("earlier")
    world = World(drop | {"events": {}}, "cpu")
    with pytest.raises(ZeroDivisionError), world.record("run.csv"):
        world.step(40)
        raise ZeroDivisionError
    assert Path("run.csv").read_text() == "earlier" and list(world.events().type).count("contact_begin") == 4
    with pytest.raises(InputError, match="unknown format"), world.record("run.xyz"):
        pass


def test_the_command_gives_its_exit_codes() -> None:
    assert "quarry" in command("list").stdout
    refused = command("run", "quary")
    assert refused.returncode == 2 and "quarry" in refused.stderr


def test_another_thread_runs_during_a_step_and_can_interrupt_it(
    drop: dict[str, Any], backend: str, capsys: pytest.CaptureFixture[str]
) -> None:
    world = World(drop, backend)
    # A shell starts a background job with this signal ignored, and Python then sets no handler for it.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt() -> None:
        while world.step_count == 0:
            pass
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt), world.record("run.csv", every=10**9):
        threading.Thread(target=interrupt).start()
        world.step(10**9, progress=True)
    assert Path("run.csv").read_text().splitlines()[-1].startswith(f"{world.step_count},")
    assert "step" in capsys.readouterr().err
    world.step()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_an_error_and_does_not_hang(drop: dict[str, Any], backend: str) -> None:
    world = World(drop, backend)
    world.step()

    def child() -> None:
        for use in (world.step, lambda: World(drop, backend)):
            with pytest.raises(EngineError, match="forked"):
                use()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    world.step()
