//! Whole frames of the window, drawn to textures. `just snapshots` updates the references.

use std::path::Path;
use std::sync::LazyLock;

use glam::Vec3;
use welkin::color::ToneCurve;
use welkin::view::Shading;
use welkin::wgpu::{self, TextureFormat};
use welkin::{Format, Gpu, Picture};

use super::harness::{Harness, Scratch, sunny};
use crate::viewer::compositor::Compositor;
use crate::viewer::state::Tab;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// The third frame, by which egui has measured everything. A row must be a multiple of 256 bytes.
fn draw(
    ui: &mut Harness,
    compositor: &mut Compositor,
    format: TextureFormat,
    headroom: f32,
) -> Picture {
    let [width, height] = ui.workspace.state.size_px.as_uvec2().to_array();
    let target = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    compositor.follow(&mut ui.workspace);
    for _ in 0..3 {
        ui.facts = compositor.facts(&ui.workspace.state.view);
        let output = ui.frame(Vec::new());
        compositor.draw(&target, headroom, &ui.workspace, output).unwrap();
    }

    let texels =
        if format == TextureFormat::Rgba16Float { Format::RgbaHalf } else { Format::Rgba8 };
    let mut picture = Picture::new(width as usize, height as usize, texels).unwrap();
    let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: picture.bytes().len() as u64,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(picture.row_bytes() as u32),
        ..Default::default()
    };
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
    GPU.queue.submit([encoder.finish()]);
    GPU.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    picture.bytes_mut().copy_from_slice(&buffer.get_mapped_range(..).unwrap());
    picture
}

#[test]
fn an_extended_surface_uses_its_headroom_for_the_sky_and_never_for_the_panel() {
    let scratch = Scratch::new();
    let mut ui = Harness::start(&scratch.panorama("sunny.hdr", 256, sunny), [640.0, 320.0]);
    ui.workspace.state.view.pose.heading.pitch_deg = 30.0;
    ui.workspace.state.label = None;
    let mut compositor = Compositor::new(GPU.clone());
    let ordinary = draw(&mut ui, &mut compositor, TextureFormat::Rgba8UnormSrgb, 1.0);
    for curve in [ToneCurve::Neutral, ToneCurve::Filmic, ToneCurve::Clip] {
        ui.workspace.state.view.sky.tone.curve = curve;
        for headroom in [1.0, 2.5, 8.0] {
            let frame = draw(&mut ui, &mut compositor, TextureFormat::Rgba16Float, headroom);
            let peak = |columns: std::ops::Range<usize>, rows: std::ops::Range<usize>| {
                let places = columns.flat_map(|x| rows.clone().map(move |y| (x, y)));
                places.map(|(x, y)| frame.get(x, y).truncate().max_element()).fold(0.0, f32::max)
            };
            let sun = peak(320..640, 0..320);
            assert!((0.95..=1.001).contains(&(sun / headroom)), "{curve}: {sun} of {headroom}");
            assert!((0.5..=1.01).contains(&peak(15..300, 15..300)));
            // The panel looks as it does on any display.
            let gap: Vec3 = (frame.get(15, 150) - ordinary.get(15, 150)).truncate();
            assert!(gap.abs().max_element() < 0.005, "{gap}");
        }
    }
}

#[test]
fn the_panel_matches_its_snapshots() {
    let scratch = Scratch::new();
    // A sky of one colour leaves only the interface to differ, and keeps the references small.
    let sky = scratch.panorama("studio.hdr", 64, |direction| {
        if direction.z > 0.6 { sunny(direction) * 3.0 } else { Vec3::new(0.2, 0.25, 0.3) }
    });
    let mut ui = Harness::start(&sky, [640.0, 620.0]);
    let mut compositor = Compositor::new(GPU.clone());
    ui.workspace.form.folder = "skies".into();
    ui.workspace.state.label = None;
    ui.workspace.state.edits.now.adjustments.rotate.yaw_deg = 12.5;
    let tabs =
        [(Tab::Sky, "sky"), (Tab::Save, "save"), (Tab::Inspect, "inspect"), (Tab::Learn, "learn")];
    let mut failures = Vec::new();
    for (tab, name) in tabs {
        let state = &mut ui.workspace.state;
        state.shown.tab = tab;
        state.view.sky.shading =
            if tab == Tab::Inspect { Shading::FalseColor } else { Shading::Texture };
        let frame = draw(&mut ui, &mut compositor, TextureFormat::Rgba8UnormSrgb, 1.0);
        failures.extend(compare(&frame, &format!("panel-{name}")).err());
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Drivers round blending a little differently. One changed letter moves far more values than this.
fn compare(frame: &Picture, name: &str) -> Result<(), String> {
    const LEVELS: u8 = 24;
    const MOST_VALUES: usize = 30;
    let [width, height] = [frame.width(), frame.height()].map(|side| side as u32);
    let drawn =
        image::RgbImage::from_raw(width, height, frame.converted(Format::Rgb8).bytes().into())
            .unwrap();
    let path = format!("tests/snapshots/{name}.png");
    if std::env::var_os("WELKIN_UPDATE_SNAPSHOTS").is_some() {
        drawn.save(&path).unwrap();
    }
    let mut difference = image::open(&path).unwrap().into_rgb8();
    assert_eq!(difference.dimensions(), drawn.dimensions(), "{name}");
    difference
        .iter_mut()
        .zip(drawn.iter())
        .for_each(|(reference, value)| *reference = reference.abs_diff(*value));
    let count = difference.iter().filter(|&&gap| gap > LEVELS).count();
    if count <= MOST_VALUES {
        return Ok(());
    }
    let folder = Path::new("target/tmp");
    std::fs::create_dir_all(folder).unwrap();
    drawn.save(folder.join(format!("{name}.png"))).unwrap();
    difference.save(folder.join(format!("{name}-diff.png"))).unwrap();
    Err(format!("{count} values differ: see target/tmp/{name}-diff.png"))
}

#[test]
fn a_scene_at_rest_is_refined_band_by_band_into_what_render_draws_and_then_idles() {
    let scratch = Scratch::new();
    let sky = scratch.panorama("sunny.hdr", 256, sunny);
    let mut ui = Harness::start(&format!("{sky} --scene objects --pitch -25"), [384.0, 200.0]);
    ui.workspace.state.shown.panel = false;
    ui.workspace.state.label = None;
    let mut compositor = Compositor::new(GPU.clone());
    let mut frame = draw(&mut ui, &mut compositor, TextureFormat::Rgba8UnormSrgb, 1.0);
    while let Some(due) = compositor.next_refinement(&ui.workspace) {
        std::thread::sleep(due.saturating_duration_since(std::time::Instant::now()));
        frame = draw(&mut ui, &mut compositor, TextureFormat::Rgba8UnormSrgb, 1.0);
    }
    let rendered = compositor.screenshot(&ui.workspace.state.view, [384, 200]).unwrap().unwrap();
    let differing =
        frame.bytes().iter().zip(rendered.bytes()).filter(|(a, b)| a.abs_diff(**b) > 12).count();
    assert!(differing < frame.bytes().len() / 500, "{differing} values differ");
}
