//! Skies from public projects, which are not ours to ship. `WELKIN_SKIES` names their folder.

use std::path::PathBuf;

use welkin::io::{LoadOptions, Loaded, load};
use welkin::sky::{Arrangement, Layout, Reading, Seams, Trust};
use welkin::{Cubemap, Format, Sky};

use crate::fixtures::*;
use crate::solver::{Outcome, outcome, shuffle};
use crate::support::*;

/// Each sky with its layout, face size, levels, whether it is HDR, and the order that the solver finds.
const SKIES: &str = "\
strips/desert_1024.png|strip 1024 1 false
strips/Ryfjallet_cubemap.png|strip 256 1 false
strips/cinder_horizontal_labelled.png|row 256 1 false
strips/py360_demo_horizon.png|row 256 1 false pz,px,nz,nx,py,ny
crosses/cinder_stormydays_hcross.jpg|cross 1024 1 false
crosses/cinder_vertical_cross.png|vcross 256 1 false
crosses/cinder_vertical_cross_labelled.png|vcross 256 1 false
crosses/py360_demo_cube.png|cross 256 1 false
faces/learnopengl_lake|faces 2048 1 false
faces/bridge2_posx|faces 1024 1 false
faces/pisa_hdr|faces 256 1 true
faces/irrlicht_rt_lf_ft|faces 512 1 false px,nx,py:90,ny:270,pz,nz
faces/uppercase_ext_JPG|faces 512 1 false px,nx,py:270,ny:90,pz,nz
faces/bmp_words|faces 256 1 false px:270,nx:90,py:180,ny,pz:180,nz
faces/pannellum_numbered|faces 1584 1 false pz,px,nz,nx,py,ny
faces/five_faces_mixed_ext|faces 512 1 false
faces/xmas_prefix_posx|faces 256 1 false
equirect/examplepano.jpg|equirect 1024 1 false
equirect/kennydude_partial.jpg|equirect 764 1 false
equirect/py360_demo_equirec.png|equirect 256 1 false
equirect/playcanvas_space.webp|equirect 444 1 false
equirect/spruit_sunrise_2k.hdr.jpg|equirect 512 1 true
hdr/spruit_sunrise_1k.hdr|equirect 256 1 true
hdr/spot1Lux.hdr|equirect 256 1 true
hdr/venice_sunset_1k.hdr|equirect 256 1 true
exr/OrientationCube.exr|cube 512 1 true
exr/OrientationLatLong.exr|equirect 256 1 true
exr/dwab_sunrise.exr|equirect 256 1 true
ktx2/Ryfjallet_cubemap_bc7.ktx2|cube 512 1 false
ktx2/Ryfjallet_cubemap_astc4x4.ktx2|cube 512 1 false
ktx2/Ryfjallet_cubemap_etc2.ktx2|cube 512 1 false
ktx2/pisa_diffuse_rgb9e5_zstd.ktx2|cube 32 1 true
ktx2/sky_skybox.ktx2|cube 128 7 true
ktx2/superconductor_noon.ktx2|cube 256 7 true
ktx2/cubemap_yokohama_basis_rd.ktx2|cube 2048 12 false
ktx1/filament_default_ibl.ktx|cube 256 5 true
dds/Mountains.dds|cube 512 1 false
dds/BC1 Pretoria Gardens DX10.dds|cube 128 8 false
dds/Atrium_diffuseIBL.dds|cube 128 8 true";

pub const PHOTOGRAPHS: [&str; 16] = [
    "desert",
    "Ryfjallet_cubemap.png",
    "stormydays",
    "vertical_cross.png",
    "lake",
    "bridge2",
    "pisa_hdr",
    "irrlicht",
    "uppercase",
    "pannellum",
    "examplepano",
    "space",
    "venice",
    "yokohama",
    "Mountains",
    "Pretoria",
];

/// The first sky whose name holds `word`.
pub fn find(word: &str) -> &'static str {
    SKIES.lines().find(|line| line.contains(word)).unwrap().split('|').next().unwrap()
}

pub fn path(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("WELKIN_SKIES").expect("set WELKIN_SKIES to the folder of sample skies"),
    )
    .join(name)
}

fn open(name: &str) -> Sky {
    Sky::open(path(name)).unwrap()
}

#[test]
#[ignore = "needs WELKIN_SKIES"]
fn each_opens_as_it_should() {
    for (name, expected) in SKIES.lines().filter_map(|line| line.split_once('|')) {
        let Loaded { sky, report } = load(&[path(name)], &LoadOptions::default()).unwrap();
        let repair = report.repair.map(|repair| repair.to_string()).unwrap_or_default();
        assert_eq!(
            format!(
                "{} {} {} {} {repair}",
                report.layout,
                sky.face_size(),
                sky.levels().len().max(1),
                sky.is_hdr()
            )
            .trim(),
            expected,
            "{name}"
        );
    }
    assert!(Sky::open(path("faces/ogre_two_sets_fr")).unwrap_err().to_string().contains("stormy"));
    let stereo = Sky::open(path("equirect/vrview_walrus_stereo.jpg")).unwrap_err();
    assert_eq!(stereo.readings()[0], Reading::Layout(Layout::Stereo));
    for face in ["stormy_up.jpg", "cloudy_noon_fr.jpg"] {
        assert_eq!(
            Seams::new(&open(&format!("faces/ogre_two_sets_fr/{face}")).levels()[0])
                .broken(&Arrangement::default()),
            []
        );
    }
}

#[test]
#[ignore = "needs WELKIN_SKIES"]
fn one_scene_in_two_forms_looks_the_same() {
    let small = |sky: Sky| sky.to_cube(64, Format::Rgb8).unwrap();
    let ordered =
        LoadOptions { order: Some("pz,px,nz,nx,py,ny".parse().unwrap()), ..Default::default() };
    for (a, b) in [
        (open("ktx2/Ryfjallet_cubemap_bc7.ktx2"), "strips/Ryfjallet_cubemap.png"),
        (open("ktx2/Ryfjallet_cubemap_astc4x4.ktx2"), "strips/Ryfjallet_cubemap.png"),
        (open("ktx2/Ryfjallet_cubemap_etc2.ktx2"), "strips/Ryfjallet_cubemap.png"),
        (open("crosses/py360_demo_cube.png"), "equirect/py360_demo_equirec.png"),
        (
            load(&[path("strips/py360_demo_horizon.png")], &ordered).unwrap().sky,
            "equirect/py360_demo_equirec.png",
        ),
        (open("exr/OrientationCube.exr"), "exr/OrientationLatLong.exr"),
        (open("faces/pannellum_numbered"), "equirect/examplepano.jpg"),
    ] {
        let quality = psnr(small(a).faces(), small(open(b)).faces());
        println!("{b}: {quality:.1} dB");
        assert!(quality > 25.0, "{b}");
    }
}

#[test]
#[ignore = "needs WELKIN_SKIES"]
fn the_modes_agree_on_minified_photographs() {
    on_each_gpu(|gpu| {
        for name in [
            "strips/desert_1024.png",
            "strips/Ryfjallet_cubemap.png",
            "faces/bridge2_posx",
            "equirect/examplepano.jpg",
        ] {
            let mut renderer = renderer(gpu, &open(name));
            let [strip, cube] = MODES.map(|mode| {
                [draw(gpu, &mut renderer, &looking(mode, 40.0, -20.0, 100.0), [192, 128])]
            });
            println!("{name}: {:.1} dB", psnr(&strip, &cube));
            assert!(psnr(&strip, &cube) >= 38.0, "{name}");
        }
    });
}

#[test]
#[ignore = "needs WELKIN_SKIES"]
fn shuffled_jpeg_faces_are_restored_and_sound_ones_are_not_touched() {
    const ROUNDS: usize = 36;
    let (scratch, mut random, mut failures) = (Scratch::new(), Random(11), Vec::new());
    let mut all_upright = 0;
    let noisy = |cube: &Cubemap, quality: u8| {
        FACES.into_iter().zip(cube.faces()).for_each(|(name, face)| {
            scratch.write(&format!("{name}.jpg"), jpeg(face, quality, None))
        });
        load(&[scratch.path("")], &LoadOptions { as_is: true, ..Default::default() })
            .unwrap()
            .sky
            .levels()[0]
            .clone()
    };

    for word in PHOTOGRAPHS {
        let sky = open(find(word));
        let cube = sky.to_cube(sky.face_size().min(512), Format::Rgb8).unwrap();
        for quality in [30, 60, 90] {
            assert_eq!(
                Seams::new(&noisy(&cube, quality)).solve(Trust::Nothing),
                None,
                "{word} at {quality}"
            );
        }
        // A sky that needs only its top turned keeps the rest, whatever it looks like.
        let slip: Arrangement = "px,nx,py:90,ny,pz,nz".parse().unwrap();
        assert_eq!(
            Seams::new(&slip.apply(&cube)).solve(Trust::Nothing),
            Some(slip.inverse()),
            "{word}"
        );
        let mut upright = 0;
        for _ in 0..ROUNDS {
            let (shuffle, quality) = (shuffle(&mut random), 60 + random.below(36) as u8);
            let shuffled = noisy(&shuffle.apply(&cube), quality);
            let outcome = outcome(&shuffled, &shuffle);
            upright += usize::from(outcome == Outcome::Upright);
            if outcome == Outcome::Torn {
                failures.push(format!("{word} {shuffle} at {quality}"));
            }
        }
        println!("{word}: {upright} of {ROUNDS} upright");
        all_upright += upright;
    }
    println!("{all_upright} of {} shuffles came out upright", ROUNDS * PHOTOGRAPHS.len());
    assert!(failures.is_empty(), "these were not joined: {failures:#?}");
    assert!(all_upright >= 440);
}
