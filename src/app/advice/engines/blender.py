# In Blender's Python console. Straight ahead is +Y.
import bpy, os
tree = bpy.context.scene.world.node_tree
sky = tree.nodes.new("ShaderNodeTexEnvironment")
sky.image = bpy.data.images.load(os.path.abspath($path))
tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])
