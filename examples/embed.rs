//! A sky in a pass of your own: `cargo run --example embed -- [SKY]` writes `embed.png`.

use std::error::Error;

use welkin::camera::DepthDirection;
use welkin::glam::Vec3;
use welkin::glam::camera::rh::{proj, view};
use welkin::{Cubemap, Format, Sky, SkyStyle, Skybox, Target, wgpu};

const SIZE: u32 = 512;

fn main() -> Result<(), Box<dyn Error>> {
    let sky = match std::env::args_os().nth(1) {
        Some(path) => Sky::open(path)?,
        None => {
            Cubemap::from_fn(256, Format::Rgb8, |toward| (0.5 + 0.5 * toward).extend(1.0))?.into()
        }
    };
    Ok(draw(&sky)?.save("embed.png")?)
}

fn draw(sky: &Sky) -> Result<image::RgbaImage, Box<dyn Error>> {
    // Your device, and your attachments: here plain RGBA, standard depth and four samples.
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;
    let (color, depth) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth24Plus);
    let [multisampled, resolved, depth_buffer] = [(color, 4), (color, 1), (depth, 4)]
        .map(|(format, samples)| attachment(&device, format, samples));

    // Once:
    let target = Target::new(color).with_depth(depth, DepthDirection::Standard).with_samples(4);
    let mut skybox = Skybox::new(&device, &queue, sky, target);

    // Each frame:
    let view_from_world = view::look_at_mat4(Vec3::ZERO, Vec3::new(1.0, 0.2, -1.0), Vec3::Y);
    let clip_from_view = proj::directx::perspective(1.2, 1.0, 0.1, 100.0);
    skybox.prepare(view_from_world, clip_from_view, &SkyStyle::default());

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &multisampled,
            depth_slice: None,
            resolve_target: Some(&resolved),
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth_buffer,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    // Your opaque objects go here, and the sky fills what they leave.
    skybox.draw(&mut pass);
    drop(pass);

    read_back(&device, &queue, encoder, resolved.texture())
}

fn attachment(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let readable = if sample_count == 1 {
        wgpu::TextureUsages::COPY_SRC
    } else {
        wgpu::TextureUsages::empty()
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | readable,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn read_back(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut encoder: wgpu::CommandEncoder,
    texture: &wgpu::Texture,
) -> Result<image::RgbaImage, Box<dyn Error>> {
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE * SIZE),
        usage,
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
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(image::RgbaImage::from_raw(SIZE, SIZE, buffer.get_mapped_range(..)?.to_vec())
        .ok_or("the buffer is too short")?)
}

#[test]
fn the_middle_shows_the_direction_that_the_camera_looks_in() {
    let by_direction =
        |direction: Vec3| (0.5 + 0.5 * direction).map(welkin::color::linear_from_srgb).extend(1.0);
    let picture =
        draw(&welkin::Cubemap::from_fn(64, welkin::Format::Rgb8, by_direction).unwrap().into())
            .unwrap();
    let [red, green, blue, _] = picture.get_pixel(SIZE / 2, SIZE / 2).0.map(f32::from);
    assert!(
        Vec3::new(red, green, blue)
            .abs_diff_eq(127.5 + 127.5 * Vec3::new(1.0, 0.2, 1.0).normalize(), 2.0)
    );
}
