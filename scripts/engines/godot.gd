extends WorldEnvironment


func _ready():
	$SNIPPET
	var camera = Camera3D.new()
	camera.fov = 60
	add_child(camera)
	var views = $VIEWS
	for index in views.size():
		camera.rotation_degrees = Vector3(views[index][1], -views[index][0], 0)
		for frame in 3:
			await RenderingServer.frame_post_draw
		get_viewport().get_texture().get_image().save_png("res://view%d.png" % index)
	get_tree().quit()
