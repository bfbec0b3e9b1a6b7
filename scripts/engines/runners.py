"""Each function has one engine run the printed lines of each case, and save view0.png and so on beside them."""

import functools
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import threading
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZE = 256
# Yaw and pitch.
VIEWS = [(0, 0), (90, 0), (-135, 30), (20, -70)]
# The games open sockets, so they get a network of their own that leads nowhere.
OFFLINE_DISPLAY = ["unshare", "--map-root-user", "--net", "xvfb-run", "--auto-servernum"]


@dataclass
class Case:
    command: str
    folder: Path
    snippet: str


def filled(name, snippet="", indent=""):
    text = (HERE / name).read_text().replace("$VIEWS", json.dumps(VIEWS)).replace("$SIZE", str(SIZE))
    return text.replace("$SNIPPET", textwrap.indent(snippet, indent).lstrip())


def run(command, folder, **options):
    with open(folder / "engine.log", "a") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, stdin=subprocess.DEVNULL, timeout=600, **options)


def in_browser(page, cases, work):
    finished = threading.Event()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_PUT(self):
            path = Path(self.translate_path(self.path))
            path.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()
            if path.name == "engine.log":
                finished.set()

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=work))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    flags = """--headless --use-angle=swiftshader --enable-unsafe-swiftshader --no-first-run --disable-quic
        --disable-background-networking --disable-component-update --disable-sync""".split()
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"--user-data-dir={work / 'web/profile'}"]
    # Chromium will not start as root with its sandbox on.
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    for case in cases:
        (case.folder / "index.html").write_text(filled(page, case.snippet))
        finished.clear()
        address = f"http://127.0.0.1:{server.server_port}/{case.folder.relative_to(work)}/"
        browser = subprocess.Popen([os.environ.get("CHROMIUM", "chromium"), *flags, address], stderr=subprocess.DEVNULL)
        finished.wait(180)
        browser.terminate()
        browser.wait()
    server.shutdown()


threejs = functools.partial(in_browser, "threejs.html")
babylon = functools.partial(in_browser, "babylon.html")


def blender(cases, _):
    for case in cases:
        (case.folder / "draw.py").write_text(filled("blender.py", case.snippet))
        run([os.environ.get("BPY_PYTHON", sys.executable), "draw.py"], case.folder)


def godot(cases, work):
    root = work / "godot-root"
    libraries = next(root.glob("usr/lib/*-linux-gnu"))
    # The system's own libraries come last, for its software GL.
    path = f"{libraries}:{libraries}/pulseaudio:/{libraries.relative_to(root)}"
    program = [next(libraries.glob("ld-linux*")), "--library-path", path, root / "usr/bin/godot"]
    for case in cases:
        (case.folder / "draw.gd").write_text(filled("godot.gd", case.snippet, "\t"))
        shutil.copy(HERE / "godot.tscn", case.folder / "draw.tscn")
        (case.folder / "project.godot").write_text("config_version=5\n")
        run([*OFFLINE_DISPLAY, *program, "--headless", "--import"], case.folder)
        options = ["--audio-driver", "Dummy", "--resolution", f"{SIZE}x{SIZE}", "--quit-after", "200"]
        run([*OFFLINE_DISPLAY, *program, *options, "draw.tscn"], case.folder)


def quake(cases, _):
    for case in cases:
        game = case.folder / "id1"
        shutil.copytree(HERE / "quake", game)
        shutil.copytree(case.folder / "env", game / "env")
        run(["fteqcc"], game)
        # Quake's yaw turns left, and its pitch looks down.
        steps = [re.search(r"loadsky \S+", case.snippet)[0]]
        for index, (yaw, pitch) in enumerate(VIEWS):
            steps += [f"set look_yaw {-yaw}; set look_pitch {-pitch}", f"screenshot view{index}.png"]
        timed = [f'defer {4 + index} "{step}"' for index, step in enumerate([*steps, "quit"])]
        (game / "views.cfg").write_text("\n".join(timed) + "\n")
        options = f"-basedir . -nohome -nosound -window -width {SIZE} -height {SIZE} +exec settings.cfg +map sky.obj +exec views.cfg"
        run([*OFFLINE_DISPLAY, "/usr/games/darkplaces", *options.split()], case.folder)
        for view in game.glob("view*.png"):
            shutil.move(view, case.folder)


def bevy(cases, work):
    project = work / "bevy"
    shutil.copytree(HERE / "bevy", project, dirs_exist_ok=True)
    modules, arms = "", ""
    for index, case in enumerate(cases):
        modules += f"mod case{index} {{\n{case.snippet}}}\n"
        update = f".add_systems(Update, case{index}::make_cube)" * ("make_cube" in case.snippet)
        arms += f"{index} => app.add_systems(Startup, case{index}::spawn_camera){update},\n"
    (project / "src/cases.rs").write_text(
        f"const SIZE: u32 = {SIZE};\nconst VIEWS: &[[i32; 2]] = &{json.dumps(VIEWS)};\n{modules}"
        f"fn add_case(app: &mut App, case: usize) {{ match case {{ {arms} _ => app }}; }}\n"
    )
    (project / "manifest.toml").replace(project / "Cargo.toml")
    subprocess.run(["cargo", "build"], cwd=project, check=True)
    for index, case in enumerate(cases):
        run([project / "target/debug/welkin-in-bevy", str(index), case.folder], case.folder)
