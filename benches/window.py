"""The window's timings, under Xvfb. It listens to the window's own log."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

# How far down the window the "Sun at" slider is, for a sky with no notes.
SUN_AT = 219


@contextlib.contextmanager
def running(*command, **options):
    process = subprocess.Popen(command, text=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_for(window, words):
    return next(line for line in window.stderr if words in line)


def while_sliding(window, xdotool, row_y, words):
    """Drags a slider of the Sky tab to and fro, and gives the log's lines that have `words`, with their times."""
    xdotool(f"search --name welkin windowfocus mousemove 160 {row_y} sleep 1 mousedown 1")
    lines = []
    for step in range(40):
        xdotool(f"mousemove {128 + 10 * (step % 8)} {row_y}")
        lines.append((wait_for(window, words), time.perf_counter()))
    xdotool("mouseup 1")
    return lines


def frame_ms(lines):
    return 1000 * statistics.median(later[1] - earlier[1] for earlier, later in zip(lines, lines[1:]))


def cpu_seconds(window):
    fields = Path(f"/proc/{window.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def memory_mib(window, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{window.pid}/status").read_text())[1]) // 1024


@contextlib.contextmanager
def desktop(welkin, work):
    """An empty screen, as one function that opens the window there and one that sends it input."""
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        env = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}", "RUST_LOG": "welkin=debug"}
        launch = lambda *sky: running(welkin, *sky, cwd=work, env=env, stderr=subprocess.PIPE)
        xdotool = lambda words: subprocess.run(["xdotool", *words.split()], env=env, check=True, stdout=subprocess.DEVNULL)
        yield launch, xdotool


def peak_while_stepping(welkin, work, name):
    """The most MiB that the window holds as it shows a sky and then steps to two more like it."""
    folder = work / f"three_{name.replace('.', '_')}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number in range(3):
        os.link(work / name, folder / f"{number}_{name}")
    with desktop(welkin, work) as (launch, xdotool), launch(folder / f"0_{name}", "--scene", "objects") as window:
        wait_for(window, "lighting ready")
        for _ in range(2):
            xdotool("search --name welkin windowfocus key Next")
            wait_for(window, "lighting ready")
        return memory_mib(window, "VmHWM")


def report(welkin, work, table, row):
    with desktop(welkin, work) as (launch, xdotool):

        def first_frame(*sky):
            start = time.perf_counter()
            with launch(*sky) as window:
                wait_for(window, "frame drawn")
                return time.perf_counter() - start

        table("Window, 1280 by 720", "Result")
        for name, sky in [("the built-in sky and its scene", []), ("the 8K JPEG", ["8k.jpg"]), ("a 1K HDR", ["1k.hdr"])]:
            row(f"Launch to the first frame of {name}", f"{statistics.median(first_frame(*sky) for _ in range(5)):.2f} s")

        with launch("1k.hdr", "--scene", "objects") as window:
            wait_for(window, "frame refined")
            xdotool("search --name welkin windowfocus keydown Left")
            plain = frame_ms([(wait_for(window, "frame drawn"), time.perf_counter()) for _ in range(40)])
            xdotool("keyup Left")
            row("A frame of the scene while the camera turns", f"{plain:.0f} ms")

        with launch("--builtin", "clear", "--scene", "none") as window:
            wait_for(window, "frame drawn")
            made = [int(line.split()[-2]) for line, _ in while_sliding(window, xdotool, SUN_AT, "Coarse sky ready")]
            row("A new clear sky and its light, while the sun moves", f"{statistics.median(made) / 1000:.0f} ms")

        (work / "many").mkdir(exist_ok=True)
        for number in range(10):
            shutil.copy(work / "2k.jpg", work / "many" / f"sky{number}.jpg")
        with launch("many/sky0.jpg", "--scene", "objects") as window:
            wait_for(window, "frame drawn")
            xdotool("search --name welkin windowfocus")
            xdotool("mousemove 800 300 keydown Left")
            panel = [int(wait_for(window, "panel took").split()[-2]) for _ in range(80)]
            xdotool("keyup Left")
            row("The panel's CPU time in a frame", f"{statistics.median(panel[-40:]) / 1000:.2f} ms")

            memory = []
            for _ in range(100):
                xdotool("key Next")
                wait_for(window, "lighting ready")
                memory.append(memory_mib(window, "VmRSS"))
            row("Median memory over skies 11 to 20, and 91 to 100", f"{statistics.median(memory[10:20]):.0f} and {statistics.median(memory[90:]):.0f} MiB")

            time.sleep(4)
            before = cpu_seconds(window)
            time.sleep(5)
            row("CPU time in 5 idle seconds", f"{cpu_seconds(window) - before:.2f} s")
