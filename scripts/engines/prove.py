"""Writes a sky for each engine in each way that it loads, and compares the engine's views with ours."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
from PIL import Image

import runners
from runners import SIZE, VIEWS, Case

LEAST_DB = 40
# Two engines misplace a panorama by themselves. Babylon.js makes its cube from the nearest texels,
# and takes them half a texel off. Godot's arc cosine is an approximation, good to half a degree.
PANORAMA_LIMITS_DB = {"babylon": 38, "godot": 38}

# Each is the end of a welkin command. A convert reads sky.png, or sky.exr if it is marked HDR.
CASES = {
    "bevy": [
        "convert -o sky.ktx2",
        "convert -o sky.ktx2 --pixels bc7 --size 252 --zstd",
        "convert HDR -o sky.ktx2 --pixels bc6h",
        "convert -o sky.dds",
        "convert HDR -o sky.dds",
        "convert -o sky.png",
        "convert -o {face}.png",
        "bake HDR -o light --size 64",
        "bake SUN -o light --size 64 --sun remove",
    ],
    "threejs": [
        "convert -o sky.png",
        "convert HDR -o sky.hdr",
        "convert HDR -o sky.exr",
        "convert HDR -o sky.jpg --pixels gainmap --quality 98",
        "convert -o {face}.png",
        "convert HDR -o {face}.hdr",
        "convert -o sky.ktx2",
        "convert -o sky.dds",
        "convert HDR -o sky.dds",
        "bake SUN -o light",
    ],
    "babylon": [
        "convert -o sky.png",
        "convert HDR -o sky.hdr",
        "convert -o {face}.png",
        "convert -o sky.dds",
        "convert HDR -o sky.dds",
        "bake HDR -o light --size 128",
        "bake SUN -o light --size 128 --sun remove",
    ],
    "godot": [
        "convert -o sky.png",
        "convert HDR -o sky.hdr",
        "convert -o sky.dds",
        "convert HDR -o sky.dds --pixels bc6h",
        "bake SUN -o light",
    ],
    "blender": ["convert -o sky.png", "convert HDR -o sky.hdr", "convert HDR -o sky.exr", "bake SUN -o light"],
    "quake": ["convert -o env/sky_{face}.tga"],
}


def welkin(folder, *arguments):
    return subprocess.run([WELKIN, *arguments], cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout


def make_skies(folder):
    """The built-in landscape, softened so that each engine's own filter does not decide the score."""
    welkin(folder, "convert", "--builtin", "day", "-o", "small.png", "--to", "equirect", "--size", "192")
    welkin(folder, "convert", "small.png", "-o", "sky.png", "--size", "1024")
    welkin(folder, "convert", "sky.png", "-o", "sky.exr")
    # The same with one texel for a sun, which none of the views takes in.
    light = (numpy.asarray(Image.open(folder / "sky.png").convert("RGB")) / 255.0 + 0.055) / 1.055
    light = light**2.4
    light[60, 800] = [40000, 36000, 30000]
    exponents = numpy.floor(numpy.log2(light.max(axis=2, keepdims=True))) + 1
    texels = numpy.concatenate([numpy.minimum(light * 256 / 2**exponents + 0.5, 255), exponents + 128], axis=2)
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 512 +X 1024\n"
    (folder / "sun.hdr").write_bytes(header + texels.astype(numpy.uint8).tobytes())
    for index, (yaw, pitch) in enumerate(VIEWS):
        view = [f"--yaw={yaw}", f"--pitch={pitch}", "--fov=60", f"--size={SIZE}x{SIZE}"]
        welkin(folder, "render", "sky.png", "-o", f"view{index}.png", *view)


def psnr(a, b):
    a, b = (numpy.asarray(Image.open(path).convert("RGB"), dtype=float) for path in (a, b))
    return 10 * numpy.log10(255**2 / max(((a - b) ** 2).mean(), 1e-6))


def prove(engine, truth):
    cases = []
    for index, command in enumerate(CASES[engine]):
        folder = WORK / "cases" / f"{engine}{index}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        verb, *options = command.split()
        source = {"HDR": "sky.exr", "SUN": "sun.hdr"}.get(options[0])
        options = options[1:] if source else options
        snippet = welkin(folder, verb, truth / (source or "sky.png"), *options, "--for", engine)
        cases.append(Case(command, folder, snippet))
    getattr(runners, engine)(cases, WORK)

    passes = True
    for case in cases:
        views = [case.folder / f"view{index}.png" for index in range(len(VIEWS))]
        if not all(view.exists() for view in views):
            print(f"FAIL {engine:8} no picture  {case.command}")
            passes = False
            continue
        worst = min(psnr(view, truth / view.name) for view in views)
        is_panorama = re.search(r"sky[-a-z]*\.(png|hdr)", case.snippet)
        least = PANORAMA_LIMITS_DB.get(engine, LEAST_DB) if is_panorama else LEAST_DB
        # A wrong heading must fail, or the comparison shows nothing.
        is_right = worst >= least and psnr(views[0], truth / views[1].name) < 25
        print(f"{'ok  ' if is_right else 'FAIL'} {engine:8} {worst:5.1f} dB    {case.command}", flush=True)
        passes &= is_right
    return passes


WELKIN, WORK = (Path(argument).resolve() for argument in sys.argv[1:3])
truth = WORK / "truth"
truth.mkdir(exist_ok=True)
make_skies(truth)
sys.exit(0 if all([prove(engine, truth) for engine in sys.argv[3:]]) else 1)
