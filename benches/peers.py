"""Times welkin beside its peers, whole process, and prints Markdown. `just bench` sets it up.

Usage: peers.py [WORD ...] runs the groups whose names hold one of the words.
WELKIN names another binary to time.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import window as desktop

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
WELKIN = os.environ.get("WELKIN", str(ROOT / "target" / "release" / "welkin"))
PY360 = f"{shlex.quote(sys.executable)} {shlex.quote(str(ROOT / 'benches' / 'py360.py'))}"
FFMPEG = "ffmpeg -v error -y"
RUNS = 3


def run(command):
    """Wall seconds and peak MiB."""
    words = [WELKIN if word == "welkin" else word for word in shlex.split(command)]
    start = time.perf_counter()
    with open(WORK / "stderr.txt", "w+") as errors:
        process = subprocess.Popen(words, cwd=WORK, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(*commands):
    """Each command's fastest run, since noise only adds time. They take turns, and a slow one runs once."""
    samples = [[] for _ in commands]
    for _ in range(RUNS):
        for command, taken in zip(commands, samples):
            if not taken or taken[0][0] < 8:
                taken.append(run(command))
    return [min(taken) for taken in samples]


def table(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def cost(result):
    return f"{result[0]:.2f} s, {result[1]:.0f} MiB"


def race(job, ours, **peers):
    mine, *theirs = measure(f"welkin {ours}", *peers.values())
    results = "; ".join(f"{name} {cost(result)} ({result[0] / mine[0]:.1f}x)" for name, result in zip(peers, theirs))
    row(job, cost(mine), results, f"{min(result[0] for result in theirs) / mine[0]:.1f}x")


def to_faces(source, size, extension):
    return {
        "ours": f"convert {source} -o out/welkin_{{face}}.{extension} --size {size}",
        "ffmpeg": f"{FFMPEG} -i {source} -vf v360=e:c1x6:w={size}:h={6 * size}:interp=line,untile=1x6 -q:v 2 out/ffmpeg_%d.{extension}",
        "py360convert": f"{PY360} e2c {source} out/py360_{{face}}.{extension} {size}",
    }


def converting():
    table("Job", "welkin", "Peers", "Ratio to the fastest")
    race("8K JPEG to six 2048 JPEG faces", **to_faces("8k.jpg", 2048, "jpg"))
    race("The same to PNG", **to_faces("8k.jpg", 2048, "png"))
    sizes = [sum(path.stat().st_size for path in WORK.glob(f"out/{tool}_*.png")) for tool in ("welkin", "py360")]
    race("2K to six 512 JPEG faces", **to_faces("2k.jpg", 512, "jpg"))
    race("8K to six 512 JPEG faces", **to_faces("8k.jpg", 512, "jpg"))
    race("16K to six 4096 JPEG faces", **to_faces("16k.jpg", 4096, "jpg"))
    inputs = " ".join(f"-i faces/{face}.jpg" for face in "px nx py ny pz nz".split())
    race(
        "Six 2048 faces to an 8K JPEG",
        "convert faces -o out/welkin.jpg --to equirect",
        ffmpeg=f"{FFMPEG} {inputs} -filter_complex vstack=6,v360=c1x6:e:w=8192:h=4096:interp=line -q:v 2 -update 1 out/ffmpeg.jpg",
        py360convert=f"{PY360} c2e faces/{{face}}.jpg out/py360.jpg 8192",
    )
    # ffmpeg clips HDR to 1, so it is left out.
    race("4K HDR to six 1024 HDR faces", "convert 4k.hdr -o out/welkin_{face}.hdr", py360convert=f"{PY360} e2c 4k.hdr out/py360_{{face}}.hdr 1024")
    race("4K EXR to a 1024 EXR cube", "convert 4k.exr -o out/welkin.exr --to cube --pixels half", exrenvmap="exrenvmap -li -c -w 1024 -f 1 1 4k.exr out/envmap.exr")
    print(f"\nOur PNG faces are {sizes[0] / sizes[1]:.2f} times the size of py360convert's.")


def viewing():
    table("Job", "welkin", "Peers", "Ratio to the fastest")
    camera = "v360=e:flat:h_fov=90:v_fov=58.7155:w=1920:h=1080:yaw=30:pitch=10"
    race(
        "One 1080p view of the 8K JPEG",
        "render 8k.jpg -o out/welkin.jpg --yaw 30 --pitch 10 --fov 58.7155",
        ffmpeg=f"{FFMPEG} -i 8k.jpg -vf {camera} -q:v 2 -update 1 out/ffmpeg.jpg",
        py360convert=f"{PY360} e2p 8k.jpg out/py360.jpg 1920",
    )
    (WORK / "turn.txt").write_text("".join(f"{frame / 25 - 0.001:.3f} v360 yaw 1.2;\n" for frame in range(1, 300)))
    race(
        "300 raw 1080p frames",
        "render 8k.jpg -o - --frames 300 --pitch 10 --fov 58.7155",
        ffmpeg=f"{FFMPEG} -i 8k.jpg -vf loop=299:1,sendcmd=f=turn.txt,{camera} -frames:v 300 -f rawvideo -pix_fmt rgba -",
    )


def baking():
    table("Job", "welkin", "Peers", "Ratio to the fastest")
    race("A 256 bake of a 1K HDR", "bake 1k.hdr -o out/light", cmgen="cmgen -q -s 256 -f ktx -x out/cmgen 1k.hdr")
    row("A 1024 bake of an 8K HDR", cost(measure("welkin bake 8k.hdr -o out/light --size 1024")[0]), "", "")


def adjusting():
    options = ["--exposure 1", "--white-balance 5000", "--sun remove", "--rotate 30,5,0", "--mirror", "--sun-at 10", "--mend-seams", "--fill=20"]
    plain = "welkin convert 8k.hdr -o out/welkin.ktx2"
    first, *adjusted = measure(plain, *(f"{plain} {option}" for option in options))
    table("An 8K HDR to KTX2", "welkin", "Added")
    row("With no adjustment", cost(first), "")
    for option, result in zip(options, adjusted):
        row(f"`{option}`", cost(result), f"{100 * (result[0] / first[0] - 1):.0f}%")


def folders():
    (WORK / "hundred").mkdir(exist_ok=True)
    for number in range(100):
        shutil.copy(WORK / "1k.hdr", WORK / "hundred" / f"sky{number}.hdr")
    each = f"seq 0 99 | xargs -P {len(os.sched_getaffinity(0))} -I N {shlex.quote(WELKIN)} convert hundred/skyN.hdr -o out/each/skyN.ktx2"
    table("Job", "welkin", "Peers", "Ratio to the fastest")
    race("A folder of 100 1K HDRs to KTX2", "convert hundred -o out/all/{name}.ktx2", xargs=f"sh -c {shlex.quote(each)}")


def painting():
    table("Job", "welkin")
    for sky, output in [("clear", "hdr"), ("clear", "exr"), ("gradient", "png")]:
        row(f"A 2K {sky} panorama as {output.upper()}", cost(measure(f"welkin convert --builtin {sky} -o out/welkin.{output} --size 2048")[0]))


def memory():
    table("A 24576 by 12288 float sky", "EXR", "HDR")
    for name in ["24k.exr", "24k.hdr"]:
        if not (WORK / name).exists():
            run(f"welkin convert 8k.hdr -o {name} --size 24576")
    for job in ["info {}", "check {}", "bake {} -o out/light", "convert {} -o out/welkin.ktx2 --size 1024", "render {} -o out/welkin.jpg", "render {} -o out/welkin.jpg --scene objects", "convert {} -o out/welkin.ktx2"]:
        row(f"`{job.format('SKY').replace('out/', '')}`", *(cost(run("welkin " + job.format(name))) for name in ["24k.exr", "24k.hdr"]))
    row("The window, stepping through three", *(f"{desktop.peak_while_stepping(WELKIN, WORK, name)} MiB" for name in ["24k.exr", "24k.hdr"]))


def cores():
    available = sorted(os.sched_getaffinity(0))
    counts = [count for count in (2, 8, 16) if count <= len(available)]
    table("Seconds", *(f"{count} cores" for count in counts))
    for job in [
        "info 8k.hdr",
        "check 8k.hdr",
        "convert 8k.hdr -o out/welkin.ktx2",
        "convert 8k.hdr -o out/welkin.ktx2 --zstd",
        "convert 8k.hdr -o out/welkin.ktx2 --pixels bc6h",
        "convert 8k.hdr -o out/welkin.exr",
        "convert 8k.jpg -o out/welkin.png --to cross",
        "bake 8k.hdr -o out/light",
        "bake 8k.hdr -o out/light --size 1024",
        "render 8k.hdr -o out/welkin.jpg",
    ]:
        results = measure(*(f"taskset -c {','.join(map(str, available[:count]))} welkin {job}" for count in counts))
        row(f"`{job.replace('out/', '')}`", *(f"{seconds:.2f}" for seconds, _ in results))


def formats():
    table("4K sky as", "Write (from TGA or EXR)", "`info`", "`check`", "MB")
    for output in ["jpg", "png", "png --pixels 16", "tga", "ktx2", "ktx2 --zstd", "ktx2 --pixels bc7", "dds --pixels bc7"]:
        one_format("4k.tga", output)
    for output in ["hdr", "exr", "exr --pixels half", "ktx2 --pixels half", "ktx2 --pixels rgb9e5 --zstd", "dds --pixels bc6h"]:
        one_format("4k.exr", output)
    for name in ["4k.bmp", "4k.webp", "4k.tiff"]:
        row(name.split(".")[1], "", *map(cost, measure(f"welkin info {name}", f"welkin check {name}")), f"{(WORK / name).stat().st_size / 1e6:.1f}")


def one_format(source, output):
    path = f"out/format.{output.split()[0]}"
    results = measure(f"welkin convert {source} -o out/format.{output}", f"welkin info {path}", f"welkin check {path}")
    row(output, *map(cost, results), f"{(WORK / path).stat().st_size / 1e6:.1f}")


def layouts():
    names = "strip row grid cross vcross faces equirect octahedral cube".split()
    path = lambda folder, layout: f"{folder}/{layout}" + {"faces": "_{face}.tga", "cube": ".ktx2"}.get(layout, ".tga")
    for layout in names:
        run(f"welkin convert 4k.tga -o {path('layouts', layout)} --to {layout}")
    table("Milliseconds, 1024 faces, from \\ to", *names)
    for source in names:
        command = lambda to: f"welkin convert {path('layouts', source).replace('{face}', 'px')} --from {source} -o {path('out', to)} --to {to}"
        row(source, *(f"{1000 * seconds:.0f}" for seconds, _ in measure(*map(command, names))))


def window():
    desktop.report(WELKIN, WORK, table, row)


def main():
    (WORK / "out").mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, ROOT / "benches" / "inputs.py", WELKIN], cwd=WORK, check=True)
    for group in [converting, viewing, baking, adjusting, folders, painting, memory, cores, formats, layouts, window]:
        if not sys.argv[1:] or any(word in group.__name__ for word in sys.argv[1:]):
            print(f"\n### {group.__name__.capitalize()}")
            group()


if __name__ == "__main__":
    main()
