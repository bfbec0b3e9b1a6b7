# In the _ready function of a WorldEnvironment.
var material = PanoramaSkyMaterial.new()
material.panorama = load($path)
environment = Environment.new()
environment.background_mode = Environment.BG_SKY
environment.sky = Sky.new()
environment.sky.sky_material = material
