"""py360convert as a command, with OpenCV for the files: py360.py e2c|c2e|e2p IN OUT SIZE."""

import sys

import cv2
import py360convert

FACES = ["pz", "px", "nz", "nx", "py", "ny"]
job, source, output, size = *sys.argv[1:4], int(sys.argv[4])


def read(path):
    return cv2.imread(path, cv2.IMREAD_UNCHANGED)


def write(path, picture):
    assert cv2.imwrite(path, picture, [cv2.IMWRITE_JPEG_QUALITY, 90] if path.endswith("jpg") else [])


if job == "e2c":
    for face, picture in zip(FACES, py360convert.e2c(read(source), size, cube_format="list")):
        write(output.format(face=face), picture)
elif job == "c2e":
    write(output, py360convert.c2e([read(source.format(face=face)) for face in FACES], size // 2, size, cube_format="list"))
else:
    write(output, py360convert.e2p(read(source), (90, 58.7155), 30, 10, (size * 9 // 16, size)))
