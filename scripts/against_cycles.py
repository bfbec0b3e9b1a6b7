"""Compares welkin's lit scene with a path-traced one. scripts/prove-cycles runs this.

Cycles gets the same triangles, materials and camera, and the sky as its world. Its floor is matte,
with the albedo that makes the open floor look as the sky's lower half does.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

WIDTH, HEIGHT = 480, 270
SAMPLES = 64
# A glint is far smaller than a pixel but can hold half of an object's light, so the pixels round it
# are traced again with this many samples.
GLINT_SAMPLES, GLINT_REACH, GLINT_CONTRAST = 4096, 3, 30
# Cycles averages over each pixel, so welkin draws this many times larger and is averaged down.
FINER = 3
FOV_DEG, PITCH_DEG, DISTANCE = 60, -7, 6
TOLERANCE = 0.05
# Cycles finds the sun in a perfect mirror only by chance. This much blur lets it aim at the sun,
# and leaves the mean as it is.
LEAST_ROUGHNESS = 0.07
REAL_SKIES = ["hdr/spruit_sunrise_1k.hdr", "hdr/venice_sunset_1k.hdr", "faces/pisa_hdr"]
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
# Blender's up is +Z, and ours is +Y.
BLENDER_FROM_WORLD = Matrix.Rotation(math.pi / 2, 4, "X")


def read(path):
    """Linear RGB, with the bottom row first."""
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[..., :3]


def node(tree, kind, inputs=(), **settings):
    made = tree.nodes.new(kind)
    for name, value in settings.items():
        setattr(made, name, value)
    for name, value in dict(inputs).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[name])
        else:
            made.inputs[name].default_value = value
    return made.outputs[0] if made.outputs else None


def product(tree, a, b):
    return node(tree, "ShaderNodeVectorMath", {0: a, 1: b}, operation="MULTIPLY")


def surface(shader):
    material = bpy.data.materials.new("")
    tree = material.node_tree
    tree.nodes.clear()
    node(tree, "ShaderNodeOutputMaterial", {"Surface": shader(tree)})
    return material


def add_still_life(objects):
    """Returns each Blender object's name in the table."""
    names = {}
    for source in objects:
        for part in source["parts"]:
            mesh = bpy.data.meshes.new("")
            mesh.from_pydata(part["positions"], [], part["triangles"], shade_flat=False)
            mesh.normals_split_custom_set_from_vertices(part["normals"])
            colors = mesh.color_attributes.new("paint", "FLOAT_COLOR", "POINT")
            colors.data.foreach_set("color", np.ravel(part["colors"]))

            def principled(tree):
                painted = node(tree, "ShaderNodeVertexColor", layer_name="paint")
                color = product(tree, painted, part["color"][:3])
                roughness = max(part["roughness"], LEAST_ROUGHNESS)
                inputs = {"Base Color": color, "Roughness": roughness, "Metallic": part["metalness"]}
                return node(tree, "ShaderNodeBsdfPrincipled", inputs)

            mesh.materials.append(surface(principled))
            placed = bpy.data.objects.new(source["name"], mesh)
            placed.matrix_world = BLENDER_FROM_WORLD @ Matrix(source["rows"])
            bpy.context.collection.objects.link(placed)
            names[placed.name] = source["name"]
    return names


def add_model(path, scene):
    """Imports it with Blender's own importer, and stands it where welkin does."""
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH"]
    points = np.array([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])
    lower, upper = points.min(0), points.max(0)
    size, middle = upper - lower, (lower + upper) / 2
    scale = 1 / max(size[2] / scene["model_height"], math.hypot(size[0], size[1]) / scene["model_width"])
    foot = Vector((middle[0], middle[1], lower[2]))
    fit = Matrix.Translation((0, 0, scene["floor_y"])) @ Matrix.Scale(scale, 4) @ Matrix.Translation(-foot)
    for item in bpy.data.objects:
        if item.parent is None:
            item.matrix_world = fit @ item.matrix_world
    return {item.name: path.name for item in meshes}


def add_camera():
    camera = bpy.data.objects.new("camera", bpy.data.cameras.new(""))
    camera.data.sensor_fit = "VERTICAL"
    camera.data.angle_y = math.radians(FOV_DEG)
    pitch = Matrix.Rotation(math.radians(PITCH_DEG), 4, "X")
    camera.matrix_world = BLENDER_FROM_WORLD @ pitch @ Matrix.Translation((0, 0, DISTANCE))
    bpy.context.collection.objects.link(camera)
    bpy.context.scene.camera = camera
    return camera


def names_by_pixel(camera, names):
    graph, found = bpy.context.evaluated_depsgraph_get(), np.full((HEIGHT, WIDTH), "", object)
    focal = HEIGHT / 2 / math.tan(math.radians(FOV_DEG / 2))
    for y, x in np.ndindex(HEIGHT, WIDTH):
        way = camera.matrix_world.to_3x3() @ Vector((x + 0.5 - WIDTH / 2, y + 0.5 - HEIGHT / 2, -focal))
        hit = bpy.context.scene.ray_cast(graph, camera.matrix_world.translation, way)[4]
        found[y, x] = names.get(hit.name, "") if hit else ""
    return found


def set_sky(path, floor, scene):
    image = bpy.data.images.load(str(path))

    def look_up(tree, direction):
        # The middle of Blender's panorama is +X, and that of ours is straight ahead.
        turned = node(tree, "ShaderNodeMapping", {"Vector": direction, "Rotation": (0, 0, -math.pi / 2)})
        return node(tree, "ShaderNodeTexEnvironment", {"Vector": turned}, image=image)

    bpy.context.scene.world = bpy.data.worlds.new("")
    tree = bpy.context.scene.world.node_tree
    tree.nodes.clear()
    sky = node(tree, "ShaderNodeBackground", {"Color": look_up(tree, node(tree, "ShaderNodeTexCoord"))})
    node(tree, "ShaderNodeOutputWorld", {"Surface": sky})

    rows = read(path).mean(1)
    sines = np.sin(np.linspace(-math.pi / 2, math.pi / 2, len(rows) + 1)).clip(0)
    irradiance_over_pi = np.diff(sines**2) @ rows

    def matte(tree):
        taken_from = (0, 0, scene["floor_y"] + scene["ground_height"])
        inputs = {0: node(tree, "ShaderNodeNewGeometry"), 1: taken_from}
        seen = look_up(tree, node(tree, "ShaderNodeVectorMath", inputs, operation="SUBTRACT"))
        return node(tree, "ShaderNodeBsdfDiffuse", {"Color": product(tree, seen, 1 / irradiance_over_pi)})

    floor.active_material = surface(matte)


def trace(path, samples, box=(0, 0, WIDTH, HEIGHT)):
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = WIDTH, HEIGHT
    render.use_border = render.use_persistent_data = True
    render.border_min_x, render.border_max_x = box[0] / WIDTH, box[2] / WIDTH
    render.border_min_y, render.border_max_y = box[1] / HEIGHT, box[3] / HEIGHT
    render.image_settings.file_format = "OPEN_EXR"
    render.filepath = str(path)
    cycles.samples = samples
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = 0
    cycles.pixel_filter_type = "BOX"
    bpy.ops.render.render(write_still=True)
    return read(path)


def retrace_glints(traced, drawn, pixels, path):
    light = (traced + drawn) @ LUMINANCE
    for name in set(pixels.ravel()) - {""}:
        y, x = np.unravel_index(np.argmax(light * (pixels == name)), light.shape)
        if light[y, x] > GLINT_CONTRAST * np.median(light[pixels == name]):
            box = (x - GLINT_REACH - 1, y - GLINT_REACH - 1, x + GLINT_REACH + 2, y + GLINT_REACH + 2)
            inside = np.s_[y - GLINT_REACH : y + GLINT_REACH + 1, x - GLINT_REACH : x + GLINT_REACH + 1]
            traced[inside] = trace(path, GLINT_SAMPLES, box)[inside]


def save_side_by_side(rows, path):
    light = np.concatenate([np.concatenate(row, 1) / (4 * np.median(row[0])) for row in reversed(rows)])
    shown = (light / (1 + light.max(2, keepdims=True) / 2)).clip(0, 1) ** (1 / 2.2)
    image = bpy.data.images.new("", shown.shape[1], shown.shape[0])
    image.pixels = np.dstack([shown, np.ones(shown.shape[:2])]).ravel()
    image.save(filepath=str(path))


def main():
    parser = argparse.ArgumentParser()
    for option in ["--welkin", "--folder", "--model"]:
        parser.add_argument(option, type=lambda text: Path(text).resolve())
    parser.add_argument("skies", nargs="*", type=Path)
    arguments = parser.parse_args()
    folder, model = arguments.folder, arguments.model
    if not arguments.skies and "WELKIN_SKIES" not in os.environ:
        parser.error("name some skies, or set WELKIN_SKIES")
    skies = arguments.skies or [Path(os.environ["WELKIN_SKIES"]) / name for name in REAL_SKIES]

    scene = json.loads((folder / "scene.json").read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    names = add_model(model, scene) if model else add_still_life(scene["objects"])
    pixels = names_by_pixel(add_camera(), names)
    bpy.ops.mesh.primitive_plane_add(size=2000, location=(0, 0, scene["floor_y"]))
    floor = bpy.context.object

    rows = []
    for sky in skies:
        panorama, ours, theirs = (folder / f"{sky.stem}-{part}.exr" for part in ["sky", "welkin", "cycles"])
        shown = ["--model", model] if model else ["--scene", "objects"]
        view = f"--size {FINER * WIDTH}x{FINER * HEIGHT} --fov {FOV_DEG} --pitch {PITCH_DEG}".split()
        subprocess.run([arguments.welkin, "convert", sky, "-o", panorama, "--to", "equirect"], check=True)
        subprocess.run([arguments.welkin, "render", sky, "-o", ours, *shown, *view, "--distance", str(DISTANCE)], check=True)
        set_sky(panorama, floor, scene)
        drawn = read(ours).reshape(HEIGHT, FINER, WIDTH, FINER, 3).mean((1, 3))
        traced = trace(theirs, SAMPLES)
        retrace_glints(traced, drawn, pixels, folder / "glint.exr")
        rows.append([drawn, traced])
    save_side_by_side(rows, folder / "side-by-side.png")

    print("\n| Mean luminance, welkin over Cycles |", " | ".join(sky.stem for sky in skies), "|")
    print("|---" * (len(skies) + 1) + "|")
    worst = 0
    for name in dict.fromkeys(names.values()):
        ratios = [np.divide(*((side[pixels == name] @ LUMINANCE).mean() for side in row)) for row in rows]
        worst = max(worst, *(abs(ratio - 1) for ratio in ratios))
        print(f"| {name} |", " | ".join(f"{ratio:.3f}" for ratio in ratios), "|")
    print(f"\nThe worst is {worst:.1%} off. welkin is on the left in {folder / 'side-by-side.png'}.")
    sys.exit(0 if worst <= TOLERANCE else 1)


main()
