//! Runs one case's systems with no window, and saves each view. `cases.rs` is written by `runners.py`.

use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::ExitCondition;

include!("cases.rs");

fn main() {
    let [case, folder] = [1, 2].map(|index| std::env::args().nth(index).unwrap());
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(AssetPlugin { file_path: folder, ..default() }),
    );
    add_case(&mut app, case.parse().unwrap());
    app.finish();
    app.cleanup();
    run(&mut app, 1);

    let world = app.world_mut();
    let image = Image::new_target_texture(SIZE, SIZE, TextureFormat::Rgba8UnormSrgb, None);
    let target = world.resource_mut::<Assets<Image>>().add(image);
    let camera = world.query_filtered::<Entity, With<Camera3d>>().single(world).unwrap();
    // This exposure shows a brightness of 1000 as white.
    world.entity_mut(camera).insert((
        RenderTarget::from(target.clone()),
        Projection::from(PerspectiveProjection { fov: 60_f32.to_radians(), ..default() }),
        Exposure { ev100: (1000.0_f32 / 1.2).log2() },
        (Tonemapping::None, DebandDither::Disabled, Msaa::Off),
    ));
    run(&mut app, 20);
    for (index, view) in VIEWS.iter().enumerate() {
        let [yaw, pitch] = view.map(|degrees| (degrees as f32).to_radians());
        let rotation = Quat::from_euler(EulerRot::YXZ, -yaw, pitch, 0.0);
        app.world_mut().entity_mut(camera).insert(Transform::from_rotation(rotation));
        run(&mut app, 2);
        app.world_mut().spawn(Screenshot::image(target.clone())).observe(save_to_disk(format!("view{index}.png")));
        run(&mut app, 5);
    }
}

/// The pauses let other threads load files and read pictures back.
fn run(app: &mut App, frames: usize) {
    for _ in 0..frames {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
