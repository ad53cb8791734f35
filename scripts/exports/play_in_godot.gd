# Runs in Godot 3: plays the third frame of the flipbook and of both vertex animations, and compares the pictures with Plunge's.
extends SceneTree

const SKY := Color("334455")

func texture(path: String, flags: int) -> ImageTexture:
	var image := Image.new()
	image.load(path)
	var result := ImageTexture.new()
	result.create_from_image(image, flags)
	return result

func description(path: String) -> Dictionary:
	var file := File.new()
	file.open(path, File.READ)
	return parse_json(file.get_as_text())

func vector(list: Array) -> Vector3:
	return Vector3(list[0], list[1], list[2])

func flipbook() -> Spatial:
	var file := description("flipbook.json")
	var material := SpatialMaterial.new()
	material.flags_unshaded = true
	material.flags_transparent = true
	material.vertex_color_use_as_albedo = true
	material.params_billboard_mode = SpatialMaterial.BILLBOARD_PARTICLES
	material.particles_anim_h_frames = file.columns
	material.particles_anim_v_frames = file.rows
	material.albedo_texture = texture(file.maps.color, Texture.FLAG_FILTER | Texture.FLAG_CONVERT_TO_LINEAR)
	var particles := CPUParticles.new()
	particles.mesh = QuadMesh.new()
	particles.mesh.size = Vector2(file.width, file.height)
	particles.material_override = material
	particles.translation = vector(file.center)
	particles.gravity = Vector3.ZERO
	particles.amount = 1
	particles.lifetime = 100
	particles.anim_offset = 2.5 / 4
	return particles

func vertex_animation(name: String) -> Spatial:
	var file := description(name + ".json")
	var material := ShaderMaterial.new()
	material.shader = load("vertex_animation.shader")
	for map in file.maps:
		material.set_shader_param(map + "_map", texture(file.maps[map], 0))
	material.set_shader_param("bounds_min", vector(file.bounds.min))
	material.set_shader_param("bounds_max", vector(file.bounds.max))
	material.set_shader_param("frames", file.frames)
	material.set_shader_param("frame", 2.0)
	material.set_shader_param("is_rigid", file.kind == "rigid")
	var instance := MeshInstance.new()
	instance.mesh = load(file.mesh).instance().get_child(0).mesh
	instance.material_override = material
	instance.extra_cull_margin = 100
	return instance

func picture(node: Spatial, name: String) -> Image:
	root.add_child(node)
	for _frame in 10:
		yield(self, "idle_frame")
	var image := root.get_texture().get_data()
	image.flip_y()
	image.save_png("godot_" + name + ".png")
	node.free()
	return image

# The mean difference, of 255. With `is_outline`, only what is covered counts.
func difference(image: Image, path: String, is_outline: bool) -> float:
	var other := Image.new()
	other.load(path)
	image.lock()
	other.lock()
	var sum := 0.0
	for at in 256 * 256:
		var own := image.get_pixel(at % 256, at / 256)
		var expected := other.get_pixel(at % 256, at / 256)
		if is_outline:
			sum += abs(float(abs(own.r - SKY.r) + abs(own.b - SKY.b) > 0.02) - expected.a)
		else:
			sum += (abs(own.r - expected.r) + abs(own.g - expected.g) + abs(own.b - expected.b)) / 3
	return 255 * sum / (256 * 256)

func _initialize() -> void:
	var camera := Camera.new()
	camera.translation = Vector3(0, 1, 8)
	camera.fov = 30
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = SKY
	root.add_child(camera)
	root.add_child(DirectionalLight.new())
	var failures := 0
	for name in ["flipbook", "rigid", "soft"]:
		var is_mesh: bool = name != "flipbook"
		var image: Image = yield(picture(vertex_animation(name) if is_mesh else flipbook(), name), "completed")
		var found := difference(image, "outline/" + name + ".png" if is_mesh else "live.png", is_mesh)
		print("Godot drew %s, %.2f of 255 from Plunge's picture" % [name, found])
		failures += int(found >= 1)
	quit(failures)
