"""Makes the benchmark's inputs in the current folder, from WELKIN_SKIES or else the built-in sky."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy


def welkin(*arguments):
    subprocess.run([sys.argv[1], *arguments], check=True, stderr=subprocess.DEVNULL)


def enlarged(picture, width):
    return cv2.resize(picture, (width, width // 2), interpolation=cv2.INTER_CUBIC if width > picture.shape[1] else cv2.INTER_AREA)


def noise(picture):
    return numpy.random.default_rng(1).standard_normal(picture.shape[:2] + (1,), dtype=numpy.float32)


if not Path("done").exists():
    if skies := os.environ.get("WELKIN_SKIES"):
        sources = [f"{skies}/equirect/examplepano.jpg", f"{skies}/hdr/spruit_sunrise_1k.hdr"]
    else:
        sources = ["source.png", "source.hdr"]
        for source, width in zip(sources, ["4096", "1024"]):
            welkin("convert", "--builtin", "day", "-o", source, "--to", "equirect", "--size", width)
    photograph, radiance = (cv2.imread(source, cv2.IMREAD_UNCHANGED) for source in sources)

    # Fine noise keeps an enlarged picture as hard to code as a real one of that size.
    for name, width in [("2k.jpg", 2048), ("8k.jpg", 8192), ("16k.jpg", 16384), ("4k.bmp", 4096), ("4k.webp", 4096), ("4k.tiff", 4096)]:
        picture = enlarged(photograph, width)
        picture = numpy.clip(picture + 4 * noise(picture), 0, 255).astype(numpy.uint8)
        cv2.imwrite(name, picture, {"jpg": [cv2.IMWRITE_JPEG_QUALITY, 92], "webp": [cv2.IMWRITE_WEBP_QUALITY, 90]}.get(name.split(".")[1], []))
    cv2.imwrite("1k.hdr", radiance)
    for name, width in [("4k.hdr", 4096), ("8k.hdr", 8192)]:
        picture = cv2.resize(radiance, (width, width // 2))
        cv2.imwrite(name, picture * (1 + 0.02 * noise(picture)))
    welkin("convert", "4k.bmp", "-o", "4k.tga")
    welkin("convert", "4k.hdr", "-o", "4k.exr")
    welkin("convert", "8k.jpg", "-o", "faces/{face}.jpg")
    Path("done").touch()
