//! The library on a device, a pass and textures of the caller's.

use std::sync::Arc;

use welkin::bake::{Bake, Maps};
use welkin::camera::{Heading, Lens, Pose};
use welkin::glam::{Mat4, Vec2, Vec3};
use welkin::render::Frame;
use welkin::sky::{BlockCube, BlockFormat};
use welkin::wgpu::{self, TextureFormat};
use welkin::{
    Format, Gpu, GpuError, LightingTextures, Mode, Offscreen, Picture, Renderer, SkyStyle,
    SkyTexture, Skybox, Target, View,
};

use crate::fixtures::*;
use crate::support::*;

/// A row of this many texels needs no padding to be read back.
const SIZE: u32 = 64;

fn texture(
    gpu: &Gpu,
    format: TextureFormat,
    layers: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: (layers == 6).then_some(wgpu::TextureViewDimension::Cube),
    })
}

fn canvas(gpu: &Gpu, format: TextureFormat) -> wgpu::Texture {
    texture(gpu, format, 1, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC)
}

/// Submits what `record` records, and reads an 8-bit texture back.
fn submitted(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    record: impl FnOnce(&mut wgpu::CommandEncoder),
) -> Picture {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    record(&mut encoder);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIZE * SIZE).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
    gpu.queue.submit([encoder.finish()]);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let mut picture = Picture::new(SIZE as usize, SIZE as usize, Format::Rgba8).unwrap();
    picture.bytes_mut().copy_from_slice(&buffer.get_mapped_range(..).unwrap());
    picture
}

/// Whether the pixel shows `by_direction` for a level view at this yaw.
fn shows_yaw(picture: &Picture, x: usize, yaw_deg: f32) -> bool {
    let (sine, cosine) = yaw_deg.to_radians().sin_cos();
    levels_at(picture, x, 32).abs_diff_eq(127.5 + 127.5 * Vec3::new(sine, 0.0, cosine), 3.0)
}

#[test]
fn one_skybox_draws_several_cameras_in_one_pass() {
    on_each_gpu(|gpu| {
        let format = TextureFormat::Rgba8Unorm;
        let (sky, canvas) = (cube(32, Format::Rgb8, &by_direction), canvas(gpu, format));
        let mut skybox = Skybox::new(&gpu.device, &gpu.queue, &sky, Target::new(format));
        let cameras = [(Mode::Cube, 40.0), (Mode::Strip, -110.0)];
        skybox.warm_up(&SkyStyle { mode: Mode::Strip, ..SkyStyle::default() });
        let drawn = submitted(gpu, &canvas, |encoder| {
            let view = &canvas.create_view(&Default::default());
            let attachment = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let color_attachments = &[Some(attachment)];
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            });
            for ((mode, yaw_deg), left) in cameras.into_iter().zip([0.0, 32.0]) {
                let pose = Pose { heading: Heading::new(yaw_deg, 0.0, 0.0), ..Pose::default() };
                let lens: Mat4 = Lens::perspective(10.0, 0.5, 0.1, 10.0).unwrap().clip_from_view();
                pass.set_viewport(left, 0.0, 32.0, 64.0, 0.0, 1.0);
                skybox.prepare(
                    pose.view_from_world(),
                    lens,
                    &SkyStyle { mode, ..SkyStyle::default() },
                );
                skybox.draw(&mut pass);
            }
        });
        assert!(shows_yaw(&drawn, 16, 40.0) && shows_yaw(&drawn, 48, -110.0));
    });
}

#[test]
fn a_cube_of_the_callers_shows_in_both_modes() {
    on_each_gpu(|gpu| {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let own = texture(gpu, TextureFormat::Rgba8UnormSrgb, 6, usage);
        let texels = strip(&faces(SIZE as usize, Format::Rgba8, &by_direction));
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * SIZE),
            rows_per_image: Some(SIZE),
        };
        gpu.queue.write_texture(own.as_image_copy(), texels.bytes(), layout, own.size());
        let mut renderer =
            Renderer::new(SkyTexture::from_cube(&gpu.device, &gpu.queue, &own).unwrap());
        for mode in MODES {
            assert!(shows_yaw(
                &draw(gpu, &mut renderer, &looking(mode, 135.0, 0.0, 10.0), [64, 64]),
                32,
                135.0
            ));
        }
        let flat = canvas(gpu, TextureFormat::Rgba8Unorm);
        assert_eq!(
            SkyTexture::from_cube(&gpu.device, &gpu.queue, &flat).err(),
            Some(GpuError::NotACube)
        );
    });
}

#[test]
fn a_strip_that_is_copied_on_the_gpu_matches_an_uploaded_one_and_needs_no_texels_in_memory() {
    let blocks = BlockCube { format: BlockFormat::Astc([3, 3]), levels: Vec::new() };
    let sky = cube(16, Format::Rgb8, &|toward| waves(toward * 3.0)).with_blocks(blocks);
    on_each_gpu(|gpu| {
        let holders = || Arc::strong_count(sky.blocks().unwrap());
        let released = SkyTexture::new(&gpu.device, &gpu.queue, &sky);
        assert_eq!(holders(), 2);
        released.release_levels();
        assert_eq!(holders(), 1);
        let mut renderers = [Renderer::new(released), renderer(gpu, &sky)];
        for level in [0.0, 1.0, 2.0] {
            let mut view = looking(Mode::Strip, 45.0, 0.0, 40.0);
            view.sky.level = Some(level);
            let [copied, uploaded] =
                renderers.each_mut().map(|renderer| draw(gpu, renderer, &view, [48, 24]));
            assert!(worst(&copied, &uploaded) <= 1, "{level}");
        }
    });
}

#[test]
fn a_compressed_cube_stays_compressed_and_does_not_alias() {
    // A BC1 block of black and white texels, as a checker: two colours, then two bits a texel.
    let block = [0xff, 0xff, 0x00, 0x00, 0x11, 0x44, 0x11, 0x44];
    let blocks = BlockCube { format: BlockFormat::Bc1, levels: vec![block.repeat(6 * 64 * 64)] };
    let decoded = welkin::Cubemap::new([(); 6].map(|()| picture(256, 256, Format::Rgb8, checker)));
    let sky = welkin::Sky::from(decoded.unwrap()).with_blocks(blocks);
    on_each_gpu(|gpu| {
        let (mut renderer, has_bc) = (
            renderer(gpu, &sky),
            gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC),
        );
        assert_eq!(renderer.sky().cube().texture().format().is_compressed(), has_bc);
        renderer.sky().release_levels();
        for mode in MODES {
            let far = draw(gpu, &mut renderer, &looking(mode, 40.0, 30.0, 90.0), [32, 32]);
            assert!(
                places(&far).all(|(x, y)| (levels_at(&far, x, y).x - 188.0).abs() < 1.5),
                "{mode}"
            );
            let mut near = looking(mode, 0.0, 0.0, 2.0 * (1f32 / 128.0).atan().to_degrees());
            near.sky.unfiltered = true;
            let near = draw(gpu, &mut renderer, &near, [2, 2]);
            assert!(
                places(&near).all(|(x, y)| near.get(x, y).truncate() == checker(x, y)),
                "{mode}"
            );
        }
    });
}

#[test]
fn a_frame_takes_its_format_from_the_caller() {
    on_each_gpu(|gpu| {
        // GL has no other views of a texture, so there the frame is the plain format.
        let has_views = gpu
            .adapter
            .get_downlevel_capabilities()
            .flags
            .contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let format =
            if has_views { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let plain = canvas(gpu, TextureFormat::Rgba8Unorm);
        let surface = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: plain.size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: plain.dimension(),
            format: plain.format(),
            usage: plain.usage(),
            view_formats: &[format],
            texture_binding_view_dimension: None,
        });
        let view = surface.create_view(&wgpu::TextureViewDescriptor {
            format: Some(format),
            ..Default::default()
        });
        let mut renderer = lit_renderer(gpu, &cube(16, Format::Rgb8, &by_direction));
        let scene = with_objects(looking(Mode::Cube, 0.0, -7.0, 60.0));
        let drawn = submitted(gpu, &surface, |encoder| {
            let frame =
                Frame { quality: welkin::render::Quality::Refined, ..Frame::new(&view, format) };
            // The earlier frame of the same submission must not disturb the later.
            renderer
                .draw(encoder, frame, &with_objects(looking(Mode::Strip, 90.0, -50.0, 30.0)))
                .unwrap();
            renderer.draw(encoder, frame, &scene).unwrap();
        });
        assert!(psnr(&[drawn], &[draw(gpu, &mut renderer, &scene, [SIZE; 2])]) > 34.0);
    });
}

#[test]
fn the_chart_shows_each_face_in_its_place_and_dims_what_is_out_of_view() {
    on_each_gpu(|gpu| {
        let (format, mut renderer) =
            (TextureFormat::Rgba8UnormSrgb, renderer(gpu, &cube(32, Format::Rgb8, &by_direction)));
        let canvas = canvas(gpu, format);
        let target = canvas.create_view(&Default::default());
        for mode in MODES {
            let view = looking(mode, 90.0, 0.0, 60.0);
            let drawn = submitted(gpu, &canvas, |encoder| {
                renderer
                    .draw_sampled_texture(
                        encoder,
                        Frame::new(&target, format),
                        &view,
                        Vec2::splat(100.0),
                    )
                    .unwrap();
            });
            let [px, nx, ..] = renderer.chart(mode).faces.map(|[first, last]| {
                let middle = first.midpoint(last) * SIZE as f32;
                levels_at(&drawn, middle.x as usize, middle.y as usize)
            });
            assert!(px.abs_diff_eq(Vec3::new(255.0, 128.0, 128.0), 15.0), "{mode} {px}");
            assert!(nx.x < 5.0 && (20.0..70.0).contains(&nx.y), "{mode} {nx}");
        }
    });
}

#[test]
fn lighting_textures_hold_true_light_or_say_their_scale() {
    on_each_gpu(|gpu| {
        let has_floats = gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        for light in [0.5, 3e6] {
            let baked =
                Bake::new(&cube(4, Format::RgbFloat, &|_| Vec3::splat(light)), 16).unwrap().maps;
            let maps = Maps { specular: baked.specular, diffuse: baked.diffuse };
            let (LightingTextures { specular, diffuse, brdf: _ }, scale) =
                if has_floats || light < 1.0 {
                    (LightingTextures::new(&gpu.device, &gpu.queue, &maps), 1.0)
                } else {
                    (
                        LightingTextures::scaled(&gpu.device, &gpu.queue, &maps, maps.scale()),
                        maps.scale(),
                    )
                };
            for map in [specular, diffuse] {
                let mut renderer = Renderer::new(
                    SkyTexture::from_cube(&gpu.device, &gpu.queue, map.texture()).unwrap(),
                );
                let mut view = View::default();
                view.sky.tone.exposure_ev = (scale / light).log2();
                assert!(
                    (draw_linear(gpu, &mut renderer, &view, [4, 4]).get(1, 1).x - 1.0).abs() < 0.01
                );
            }
        }
    });
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_draws_the_same_picture() {
    let (sky, view) =
        (cube(8, Format::Rgb8, &waves), with_objects(looking(Mode::Strip, 0.0, -7.0, 60.0)));
    on_each_gpu(|shared| {
        let open = || Gpu::on(shared.adapter.get_info().backend.into()).unwrap();
        let gpu = open();
        let (mut renderer, mut target) =
            (lit_renderer(&gpu, &sky), Offscreen::srgb(&gpu, [32, 24]).unwrap());
        let before = target.render(&mut renderer, &view).unwrap();
        gpu.device.destroy();
        _ = gpu.device.poll(wgpu::PollType::Poll);
        assert!(matches!(target.render(&mut renderer, &view), Err(GpuError::Lost(_))));
        // Uploading to a lost device fails too, without a panic.
        assert!(target.render(&mut lit_renderer(&gpu, &sky), &view).is_err());
        drop((renderer, target, gpu));
        let gpu = open();
        assert_eq!(draw(&gpu, &mut lit_renderer(&gpu, &sky), &view, [32, 24]), before);
    });
}
