//! How `bake` stores its maps.

use ktx2::Format as Vk;
use welkin::glam::Vec3;
use welkin::io::{FileKind, encode_picture};
use welkin::{Format, Picture, Sky};

use crate::fixtures::*;
use crate::support::*;

fn header(scratch: &Scratch, name: &str) -> ktx2::Header {
    ktx2::Reader::new(scratch.read(name)).unwrap().header()
}

fn save_exr(scratch: &Scratch, sky: &Sky) {
    let picture = &sky.pictures()[0];
    write_exr(&scratch.path("sky.exr"), picture.width(), picture.height(), |x, y| {
        picture.get(x, y).truncate()
    });
}

#[test]
fn the_maps_times_the_scale_hold_all_of_the_light() {
    let scratch = Scratch::new();
    for (width, ambient, hot, is_scaled) in [
        (256, 0.3, 1e4, false),
        (256, 1e4, 1.6e9, true),
        (16, 0.5, 3e5, true),
        (256, 1e-8, 1e-5, true),
    ] {
        let sky = with_hot_texel(width, ambient, hot).0;
        save_exr(&scratch, &sky);
        scratch.run("bake sky.exr -o light --size 32");
        let lighting: serde_json::Value =
            serde_json::from_slice(&scratch.read("light/lighting.json")).unwrap();
        let scale = lighting["scale"].as_f64().unwrap();
        assert_eq!(scale != 1.0, is_scaled, "{hot}");
        for name in ["skybox", "specular", "diffuse"] {
            let light = scale * total_light(scratch.sky(&format!("light/{name}.ktx2")).pictures());
            assert!((light / total_light(sky.pictures()) - 1.0).abs() < 0.02, "{name} with {hot}");
        }
    }
}

#[test]
fn an_8_bit_sky_keeps_an_8_bit_skybox_unless_it_is_brightened() {
    let scratch = Scratch::new();
    let sky = faces(24, Format::Rgb8, &|direction| {
        waves(direction).max(Vec3::splat(direction.y.round()))
    });
    scratch.save("sky.png", &strip(&sky));
    scratch.run("bake sky.png -o plain --size 16");
    assert_eq!(header(&scratch, "plain/skybox.ktx2").format, Some(Vk::R8G8B8A8_SRGB));
    assert!(
        scratch
            .sky("plain/skybox.ktx2")
            .pictures()
            .iter()
            .zip(&sky)
            .all(|(baked, face)| worst(baked, face) == 0)
    );

    scratch.run("bake sky.png -o bright --size 16 --exposure 2 --skybox-size 40");
    let bright = scratch.sky("bright/skybox.ktx2");
    assert!((bright.brightness().peak - 4.0).abs() < 0.01 && bright.face_size() == 40);
}

#[test]
fn pixels_and_zstd_reach_every_cube_map_in_whole_blocks() {
    let scratch = Scratch::new();
    save_exr(&scratch, &with_hot_texel(200, 0.3, 100.0).0);
    scratch.run("bake sky.exr -o light --size 32 --pixels bc6h --zstd");
    for (name, size) in [("skybox", 52), ("specular", 32), ("diffuse", 32)] {
        let header = header(&scratch, &format!("light/{name}.ktx2"));
        assert_eq!((header.format, header.pixel_width), (Some(Vk::BC6H_UFLOAT_BLOCK), size));
        assert_eq!(header.supercompression_scheme, Some(ktx2::SupercompressionScheme::Zstandard));
    }
    scratch.refuses(2, "bake sky.exr -o no --size 30 --pixels bc6h", &["multiple of 4"]);
    scratch.refuses(2, "bake sky.exr -o no --pixels astc6", &["4 by 4"]);
    scratch.refuses(2, "bake sky.exr -o no --pixels bc7", &["white"]);
    assert!(!scratch.path("no").exists());
}

#[test]
#[ignore = "it makes a sky of 10K"]
fn the_skybox_stops_at_2048() {
    let scratch = Scratch::new();
    scratch.run("convert --builtin gradient -o sky.jpg --size 10240");
    scratch.run("bake sky.jpg -o light");
    assert_eq!(header(&scratch, "light/skybox.ktx2").pixel_width, 2048);
}

#[test]
fn a_transparent_sky_is_baked_as_it_is_shown() {
    let scratch = Scratch::new();
    let veil = Picture::new(64, 32, Format::Rgba8).unwrap().painted(|_, _| Vec3::ONE.extend(0.2));
    scratch.write("veil.png", encode_picture(&veil, FileKind::Png, Default::default()).unwrap());
    assert!(scratch.run("bake veil.png -o light --size 16").contains("transparent"));
    for name in ["skybox", "diffuse"] {
        let mean = scratch.sky(&format!("light/{name}.ktx2")).brightness().mean;
        assert!(mean.abs_diff_eq(0.2 + 0.8 * Sky::BACKDROP, 0.005), "{name}: {mean}");
    }
}

#[test]
fn a_sun_that_no_scale_can_hold_is_refused_with_a_way_out() {
    let scratch = Scratch::new();
    save_exr(&scratch, &with_hot_texel(256, 0.01, 1e14).0);
    scratch.refuses(1, "bake sky.exr -o light --size 16", &["--sun remove", "--pixels float"]);
    scratch.run("bake sky.exr -o light --size 16 --pixels float");
    scratch.run("bake sky.exr -o light --size 16 --sun remove");
}
