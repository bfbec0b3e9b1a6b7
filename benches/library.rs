//! Times the library's calls and the renderer's frames, each beside the floor beneath it.
//!
//! `cargo bench -- FILE ...` adds those skies to the built-in one.

#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../src/app/builtin.rs"]
mod builtin;
#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../src/app/model/mod.rs"]
mod model;
#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../src/app/still_life.rs"]
mod still_life;
#[path = "library/test_model.rs"]
mod test_model;

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use builtin::Builtin;
use welkin::bake::Bake;
use welkin::generate::ClearSky;
use welkin::io::{FileKind, encode_picture};
use welkin::render::{Frame, Quality};
use welkin::scene::Scene;
use welkin::sky::{Projection, Seams, Trust};
use welkin::view::SceneKind;
use welkin::{
    Format, Gpu, Mode, Offscreen, Renderer, Sky, SkyLevels, SkyStyle, SkyTexture, View, wgpu,
};

/// A triangle over the whole target, with one colour or one cube sample.
const FLOOR_SHADER: &str = "
    @group(0) @binding(0) var smooth_sampler: sampler;
    @group(0) @binding(1) var cube: texture_cube<f32>;
    struct Fragment { @builtin(position) clip: vec4f, @location(0) direction: vec3f }
    @vertex fn corner(@builtin(vertex_index) index: u32) -> Fragment {
        let ndc = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
        return Fragment(vec4f(ndc, 0.0, 1.0), vec3f(ndc * vec2f(1.026, 0.577), 1.0));
    }
    @fragment fn fill() -> @location(0) vec4f { return vec4f(0.2, 0.4, 0.6, 1.0); }
    @fragment fn look_up(in: Fragment) -> @location(0) vec4f { return textureSample(cube, smooth_sampler, in.direction); }";
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// The median of five runs, in milliseconds.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut times = [(); 5].map(|()| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    times[2]
}

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    println!(
        "\n### Library\n\n| Milliseconds | Floor: `image::open` | `Sky::open` | `brightness` | `to_cube` | `SkyLevels::new` | Solver | `Bake::new` | One face as JPEG |\n{}|",
        "|---".repeat(9)
    );
    calls("built-in", None, || Builtin::Day.sky())?;
    for file in &files {
        Sky::open(file)?;
        calls(file, image::open(file).is_ok().then(|| time(|| image::open(file))), || {
            Sky::open(file).expect("it has just opened")
        })?;
    }

    let mut clear = ClearSky::default();
    let sun_moving = time(|| {
        clear.sun_pitch_deg += 1.0;
        Bake::new(&clear.paint(Projection::Cube, 128).expect("it is small"), 64)
    });
    println!("\nAs the clear sky's sun moves, a coarse sky and its light take {sun_moving:.0} ms.");

    let opening = time(Gpu::headless);
    let gpu = Gpu::headless()?;
    let adapter = gpu.adapter.get_info();
    println!(
        "\n### Frames on {} ({})\n\nFloor: a device opens in {opening:.0} ms.\n",
        adapter.name, adapter.backend
    );
    println!(
        "| Milliseconds | Floor: flat fill | Floor: one cube sample | cube | strip | cube, read back | Scene, camera moving | Scene, light moving | Scene, refined | Model, camera moving |\n{}|",
        "|---".repeat(10)
    );
    let hdr = Builtin::Day.sky();
    let folder = tempfile::tempdir()?;
    let path = test_model::write(folder.path())?;
    let model = model::load(&path)?.scene;
    for (name, sky) in [("8-bit", &hdr.to_cube(2048, Format::Rgb8)?.into()), ("HDR", &hdr)] {
        for size in [[1920, 1080], [3840, 2160]] {
            println!(
                "| {name} sky, {}p | {} |",
                size[1],
                frames(&gpu, sky, &model, size)?.map(|ms| format!("{ms:.2}")).join(" | ")
            );
        }
    }

    let mut renderer = lit_renderer(&gpu, &hdr);
    let mut target = Offscreen::srgb(&gpu, [1280, 720])?.with_quality(Quality::Draft);
    let on_screen = time(|| {
        renderer.set_scene(model::load(&path).expect("it has just opened").scene);
        target.render(&mut renderer, &scene_view())
    });
    println!(
        "\nA model of 100,000 triangles and five 2K textures is on screen in {on_screen:.0} ms."
    );
    Ok(gpu.check()?)
}

fn calls(name: &str, floor: Option<f64>, open: impl Fn() -> Sky) -> Result<(), Box<dyn Error>> {
    let sky = open();
    let cube = sky.to_cube(sky.face_size(), sky.format())?;
    let turned = "px,nx,py:90,ny,nz,pz".parse::<welkin::sky::Arrangement>()?.apply(&cube);
    let times = [
        time(open),
        time(|| sky.brightness()),
        time(|| sky.to_cube(sky.face_size(), sky.format())),
        time(|| SkyLevels::new(&sky)),
        time(|| Seams::new(&turned).solve(Trust::Top)),
        time(|| Bake::new(&sky, Bake::DEFAULT_SIZE)),
        time(|| encode_picture(&cube.faces()[0], FileKind::Jpeg, Default::default())),
    ];
    let name = name.rsplit('/').next().unwrap_or(name);
    println!(
        "| {name} | {} | {} |",
        floor.map_or(String::new(), |ms| format!("{ms:.1}")),
        times.map(|ms| format!("{ms:.1}")).join(" | ")
    );
    Ok(())
}

fn lit_renderer(gpu: &Gpu, sky: &Sky) -> Renderer {
    let levels = SkyLevels::new(sky);
    let mut renderer = Renderer::new(SkyTexture::new(&gpu.device, &gpu.queue, levels.clone()));
    renderer.set_lighting(&Bake::of_levels(&levels));
    renderer
}

/// The program's first view.
fn scene_view() -> View {
    let mut view = View { scene: SceneKind::Objects, ..View::default() };
    view.sky.ground = Some(still_life::ground(view.scene, still_life::GROUND_HEIGHT));
    view.pose.heading.pitch_deg = -7.0;
    view.pose.position = view.home_position();
    view
}

fn frames(
    gpu: &Gpu,
    sky: &Sky,
    model: &Scene,
    [width, height]: [u32; 2],
) -> Result<[f64; 9], Box<dyn Error>> {
    let Gpu { device, queue, .. } = gpu;
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let target = target.create_view(&Default::default());
    let batch = if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu { 2 } else { 100 };
    let per_frame = |record: &mut dyn FnMut(&mut wgpu::CommandEncoder)| {
        let run = || {
            for _ in 0..batch {
                let mut encoder = device.create_command_encoder(&Default::default());
                record(&mut encoder);
                queue.submit([encoder.finish()]);
            }
            device.poll(wgpu::PollType::wait_indefinitely())
        };
        time(run) / f64::from(batch)
    };

    let mut renderer = lit_renderer(gpu, sky);
    let [fill, sample] = [None, Some(renderer.sky().cube())]
        .map(|cube| per_frame(&mut floor(device, &target, cube)));
    let (view, objects) = (scene_view(), &still_life::scene());
    let bare = |mode| View { sky: SkyStyle { mode, ..SkyStyle::default() }, ..View::default() };
    let [cube, strip, camera_moving, light_moving, refined, of_model] = [
        (bare(Mode::Cube), objects, Quality::Draft, 0.0),
        (bare(Mode::Strip), objects, Quality::Draft, 0.0),
        (view, objects, Quality::Draft, 0.0),
        (view, objects, Quality::Draft, 0.01),
        (view, objects, Quality::Refined, 0.0),
        (view, model, Quality::Draft, 0.0),
    ]
    .map(|(mut view, scene, quality, light_turn_deg)| {
        renderer.set_scene(scene.clone());
        let frame = Frame { quality, ..Frame::new(&target, FORMAT) };
        per_frame(&mut |encoder| {
            view.pose.heading.yaw_deg += 0.01;
            view.pose.position = view.home_position();
            view.sky.rotate.yaw_deg += light_turn_deg;
            renderer.draw(encoder, frame, &view).expect("the default lens is valid");
        })
    });
    let mut offscreen = Offscreen::srgb(gpu, [width, height])?;
    let read_back =
        time(|| offscreen.frames(&mut renderer, (0..batch).map(|_| View::default())).count())
            / f64::from(batch);
    Ok([fill, sample, cube, strip, read_back, camera_moving, light_moving, refined, of_model])
}

fn floor(
    device: &wgpu::Device,
    target: &wgpu::TextureView,
    cube: Option<&wgpu::TextureView>,
) -> impl FnMut(&mut wgpu::CommandEncoder) {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(FLOOR_SHADER.into()),
    });
    let entry_point = Some(if cube.is_some() { "look_up" } else { "fill" });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let (mag_filter, min_filter, mipmap_filter) =
        (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter,
        min_filter,
        mipmap_filter,
        ..Default::default()
    });
    let group = cube.map(|cube| {
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let entries = [
            entry(0, wgpu::BindingResource::Sampler(&sampler)),
            entry(1, wgpu::BindingResource::TextureView(cube)),
        ];
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        })
    });
    move |encoder| {
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
        pass.draw(0..3, 0..1);
    }
}
