# In the _ready function of a WorldEnvironment.
var material = ShaderMaterial.new()
material.shader = Shader.new()
material.shader.code = """shader_type sky;
uniform samplerCube cube : source_color;
void sky() { COLOR = texture(cube, EYEDIR).rgb; }"""
material.set_shader_parameter("cube", load($path))
environment = Environment.new()
environment.background_mode = Environment.BG_SKY
environment.sky = Sky.new()
environment.sky.sky_material = material
