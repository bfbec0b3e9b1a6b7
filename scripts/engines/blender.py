$SNIPPET
from math import radians

scene = bpy.context.scene
for name in ["Cube", "Light"]:
    bpy.data.objects.remove(bpy.data.objects[name])
scene.render.engine = "CYCLES"
scene.cycles.samples = 1
scene.cycles.use_denoising = False
scene.cycles.filter_width = 0.01
scene.render.dither_intensity = 0
scene.render.resolution_x = scene.render.resolution_y = $SIZE
scene.view_settings.view_transform = "Standard"
scene.camera.data.angle = radians(60)
for index, (yaw, pitch) in enumerate($VIEWS):
    scene.camera.rotation_euler = (radians(90 + pitch), 0, radians(-yaw))
    scene.render.filepath = os.path.abspath(f"view{index}.png")
    bpy.ops.render.render(write_still=True)
