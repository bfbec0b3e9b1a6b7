//! Renders the built-in sky from the shaders in `assets/sky`. Run it from the repository root:
//!
//! ```text
//! cargo run --example make_sky -- [OUT_DIR] [FACE_SIZE] [SAMPLES]
//! ```
//!
//! It writes six JPEG faces, which hold radiance through the curve in [`store`], and `sun.json`,
//! which describes the one thing that is too bright for them.

use std::{env, error::Error, f32::consts::PI, fs, path::Path, time::Instant};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use jpeg_encoder::{ColorType, Encoder, QuantizationTableType, SamplingFactor};
use rayon::prelude::*;
use wgpu::BufferUsages as Usage;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SKY_DIR: &str = "assets/sky";
const SHADERS: [&str; 7] = ["noise", "atmosphere", "clouds", "erosion", "land", "lake_bed", "main"];
const FACES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];
const MAX_JPEG_BYTES: usize = 4_900_000;

const WORKGROUP_EDGE: u32 = 8;
const TILE_EDGE: u32 = 512;
const NOISE_SIZE: [u32; 3] = [128, 128, 128];
const WEATHER_SIZE: [u32; 3] = [1024, 1024, 1];
const COARSEST_LAND_COLUMNS: u32 = 512;
/// Rivers grow one cell a step. The coarsest grid has to find them; finer ones only add branches.
const COARSEST_EROSION_STEPS: u32 = 500;
const FINER_EROSION_STEPS: u32 = 70;

/// Mirrors `Job` in `main.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Job {
    tile_origin: [u32; 2],
    land_size: [u32; 2],
    face: u32,
    face_size: u32,
    sample: u32,
    samples: u32,
}

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let out_dir = args.next().unwrap_or_else(|| SKY_DIR.into());
    let face_size: u32 = args.next().map_or(Ok(2048), |text| text.parse())?;
    let samples: u32 = args.next().map_or(Ok(1024), |text| text.parse())?;
    if !(1..=4096).contains(&face_size) || samples == 0 {
        return Err("FACE_SIZE must be 1 to 4096, and SAMPLES at least 1".into());
    }
    let out_dir = Path::new(&out_dir);
    fs::create_dir_all(out_dir)?;

    let start = Instant::now();
    let mut gpu = Gpu::new(face_size, samples)?;
    gpu.bake("bake_noise", &gpu.noise);
    gpu.bake("bake_weather", &gpu.weather);
    gpu.erode_land()?;
    eprintln!("land eroded at {:.1?}", start.elapsed());

    let render = gpu.pipeline("render");
    let mut faces = Vec::new();
    for (face, name) in (0..).zip(FACES) {
        faces.push(to_ycbcr(&gpu.render_face(&render, face)?, face_size));
        eprintln!("{name} drawn at {:.1?}", start.elapsed());
    }
    for (name, jpeg) in FACES.iter().zip(compress_to_fit(&faces, face_size)?) {
        fs::write(out_dir.join(format!("{name}.jpg")), jpeg)?;
    }
    fs::write(out_dir.join("sun.json"), gpu.describe_sun()?)?;
    Ok(())
}

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    /// The same resources but for the two land buffers, which trade places. The first is current.
    bindings: [wgpu::BindGroup; 2],
    job: Job,
    job_buffer: wgpu::Buffer,
    pixels: wgpu::Buffer,
    baked: wgpu::Buffer,
    noise: wgpu::Texture,
    weather: wgpu::Texture,
    finest_land_columns: u32,
}

impl Gpu {
    fn new(face_size: u32, samples: u32) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }))?;
        eprintln!("rendering on {}", adapter.get_info().name);
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;

        // About one land cell to a pixel, where the device has room for it.
        let land_bytes = |columns| land_size(columns).map(u64::from).iter().product::<u64>() * 16;
        let mut columns = COARSEST_LAND_COLUMNS.max(4 * face_size.next_power_of_two());
        while land_bytes(columns) > device.limits().max_storage_buffer_binding_size {
            columns /= 2;
        }

        let storage = |size| buffer(&device, size, Usage::STORAGE | Usage::COPY_SRC);
        let land = [storage(land_bytes(columns)), storage(land_bytes(columns))];
        let pixels = storage(u64::from(face_size.pow(2).max(2)) * 16);
        let baked = storage(u64::from(NOISE_SIZE.iter().product::<u32>()) * 8);
        let job_buffer = buffer(&device, size_of::<Job>() as u64, Usage::UNIFORM | Usage::COPY_DST);
        let noise = texture(&device, NOISE_SIZE, wgpu::TextureDimension::D3);
        let weather = texture(&device, WEATHER_SIZE, wgpu::TextureDimension::D2);
        let tiling = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });

        let bind_layout = bind_group_layout(&device);
        let views = [&noise, &weather].map(|texture| texture.create_view(&Default::default()));
        let bindings = [0, 1].map(|current| {
            let resources = [
                job_buffer.as_entire_binding(),
                pixels.as_entire_binding(),
                baked.as_entire_binding(),
                land[current].as_entire_binding(),
                land[1 - current].as_entire_binding(),
                wgpu::BindingResource::TextureView(&views[0]),
                wgpu::BindingResource::TextureView(&views[1]),
                wgpu::BindingResource::Sampler(&tiling),
            ];
            let entries: Vec<_> = (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &bind_layout,
                entries: &entries,
            })
        });

        Ok(Self {
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("sky"),
                source: wgpu::ShaderSource::Wgsl(read_shaders()?.into()),
            }),
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&bind_layout)],
                ..Default::default()
            }),
            job: Job { face_size, samples, ..Default::default() },
            finest_land_columns: columns,
            device,
            queue,
            bindings,
            job_buffer,
            pixels,
            baked,
            noise,
            weather,
        })
    }

    fn pipeline(&self, entry_point: &str) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.layout),
            module: &self.shader,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    fn dispatch(&self, pipeline: &wgpu::ComputePipeline, [x, y, z]: [u32; 3]) {
        self.queue.write_buffer(&self.job_buffer, 0, bytemuck::bytes_of(&self.job));
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.bindings[0], &[]);
            pass.dispatch_workgroups(x.div_ceil(WORKGROUP_EDGE), y.div_ceil(WORKGROUP_EDGE), z);
        });
    }

    fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Goes through a buffer, so that one bind group can serve every pass.
    fn bake(&self, entry_point: &str, texture: &wgpu::Texture) {
        let size = texture.size();
        self.dispatch(
            &self.pipeline(entry_point),
            [size.width, size.height, size.depth_or_array_layers],
        );
        let source = wgpu::TexelCopyBufferInfo {
            buffer: &self.baked,
            layout: wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size.width * 8),
                rows_per_image: Some(size.height),
            },
        };
        self.submit(|encoder| {
            encoder.copy_buffer_to_texture(source, texture.as_image_copy(), size)
        });
    }

    fn erode_land(&mut self) -> Result<()> {
        let [seed, refine, erode, finish] =
            ["seed_land", "refine_land", "erode_land", "finish_land"]
                .map(|entry_point| self.pipeline(entry_point));
        self.job.land_size = land_size(COARSEST_LAND_COLUMNS);
        self.step_land(&seed, 1)?;
        self.step_land(&erode, COARSEST_EROSION_STEPS)?;
        while self.job.land_size[0] < self.finest_land_columns {
            self.job.land_size = self.job.land_size.map(|cells| cells * 2);
            self.step_land(&refine, 1)?;
            self.step_land(&erode, FINER_EROSION_STEPS)?;
        }
        self.step_land(&finish, 1)
    }

    fn step_land(&mut self, pipeline: &wgpu::ComputePipeline, steps: u32) -> Result<()> {
        let [columns, rows] = self.job.land_size;
        for _ in 0..steps {
            self.dispatch(pipeline, [columns, rows, 1]);
            self.bindings.swap(0, 1);
        }
        self.wait()
    }

    /// One sample of one tile at a time, so that no submission trips a driver's watchdog.
    fn render_face(&mut self, render: &wgpu::ComputePipeline, face: u32) -> Result<Vec<Vec3>> {
        let size = self.job.face_size;
        self.job.face = face;
        for y in (0..size).step_by(TILE_EDGE as usize) {
            for x in (0..size).step_by(TILE_EDGE as usize) {
                self.job.tile_origin = [x, y];
                for sample in 0..self.job.samples {
                    self.job.sample = sample;
                    self.dispatch(render, [TILE_EDGE, TILE_EDGE, 1]);
                }
                self.wait()?;
            }
        }
        self.read_pixels(size * size)
    }

    fn describe_sun(&self) -> Result<String> {
        self.dispatch(&self.pipeline("describe_sun"), [1, 1, 1]);
        let values = self.read_pixels(2)?;
        let rounded = |v: Vec3| v.to_array().map(|x| (f64::from(x) * 1e6).round() / 1e6);
        let sun = serde_json::json!({
            "direction": rounded(values[0]),
            "irradiance": rounded(values[1]),
        });
        Ok(format!("{sun:#}\n"))
    }

    fn read_pixels(&self, count: u32) -> Result<Vec<Vec3>> {
        let size = u64::from(count) * 16;
        let staging = buffer(&self.device, size, Usage::MAP_READ | Usage::COPY_DST);
        self.submit(|encoder| encoder.copy_buffer_to_buffer(&self.pixels, 0, &staging, 0, size));
        // A failure to map surfaces in `get_mapped_range`.
        staging.map_async(wgpu::MapMode::Read, .., |_| ());
        self.wait()?;
        let pixels: Vec<Vec4> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?);
        Ok(pixels.into_iter().map(Vec4::truncate).collect())
    }
}

/// Columns go round the horizon and rows outward; 7/16 of a turn spans a factor of 15.6 in range.
fn land_size(columns: u32) -> [u32; 2] {
    [columns, columns * 7 / 16]
}

fn read_shaders() -> Result<String> {
    let read = |name| {
        let path = format!("{SKY_DIR}/{name}.wgsl");
        fs::read_to_string(&path).map_err(|error| format!("cannot read {path}: {error}").into())
    };
    SHADERS.into_iter().map(read).collect()
}

fn buffer(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn texture(
    device: &wgpu::Device,
    [width, height, depth_or_array_layers]: [u32; 3],
    dimension: wgpu::TextureDimension,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let buffer =
        |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let storage = |read_only| buffer(wgpu::BufferBindingType::Storage { read_only });
    let texture = |view_dimension| wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension,
        multisampled: false,
    };
    let types = [
        buffer(wgpu::BufferBindingType::Uniform),
        storage(false),
        storage(false),
        storage(true),
        storage(false),
        texture(wgpu::TextureViewDimension::D3),
        texture(wgpu::TextureViewDimension::D2),
        wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    ];
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// Squeezes radiance 0..16 into 0..1 and encodes that as sRGB.
fn store(radiance: f32) -> f32 {
    let x = radiance.clamp(0.0, 16.0);
    let squeezed = x / (1.0 + x * 15.0 / 16.0);
    if squeezed <= 0.003_130_8 {
        12.92 * squeezed
    } else {
        1.055 * squeezed.powf(1.0 / 2.4) - 0.055
    }
}

/// The size, and the quantiser step, of the DCT coefficient that carries the dither.
const DITHER_COEFFICIENT: u16 = 3;

/// Converts straight to JPEG's own colour space, so that values are rounded only once.
///
/// Random dither would be quantised away, and the decoder's rounding would bring the bands back.
/// A pattern that is exactly the last DCT basis function survives for one coefficient a block.
fn to_ycbcr(radiance: &[Vec3], size: u32) -> Vec<u8> {
    let last_basis = |i: u32| 0.5 * ((2 * (i % 8) + 1) as f32 * 7.0 * PI / 16.0).cos();
    let convert = |(index, radiance): (usize, &Vec3)| {
        let (x, y) = (index as u32 % size, index as u32 / size);
        let rgb = radiance.map(store) * 255.0;
        let luma = rgb.dot(Vec3::new(0.299, 0.587, 0.114));
        let blue = 128.0 + (rgb.z - luma) / 1.772;
        let red = 128.0 + (rgb.x - luma) / 1.402;
        let pattern = f32::from(DITHER_COEFFICIENT) * last_basis(x) * last_basis(y);
        // An even spread of rounding thresholds keeps the fraction in each block's mean.
        let threshold = (f64::from(x) * 0.754_877_666 + f64::from(y) * 0.569_840_291).fract();
        // Opposite signs cancel in red and blue instead of adding up.
        [luma + pattern, blue - pattern, red - pattern].map(|v| (v + threshold as f32) as u8)
    };
    radiance.par_iter().enumerate().flat_map_iter(convert).collect()
}

/// Compresses the faces alike, as finely as `MAX_JPEG_BYTES` allows.
fn compress_to_fit(faces: &[Vec<u8>], size: u32) -> Result<Vec<Vec<u8>>> {
    for coarseness in (2..40).map(|tenths| tenths as f32 / 10.0) {
        let jpegs: Vec<_> = faces
            .par_iter()
            .map(|face| compress(face, size as u16, coarseness))
            .collect::<Result<_>>()?;
        let bytes: usize = jpegs.iter().map(Vec::len).sum();
        if bytes <= MAX_JPEG_BYTES {
            eprintln!("{bytes} bytes at coarseness {coarseness}");
            return Ok(jpegs);
        }
    }
    Err(format!("the faces do not fit in {MAX_JPEG_BYTES} bytes").into())
}

fn compress(ycbcr: &[u8], size: u16, coarseness: f32) -> Result<Vec<u8>> {
    // Gradients live in the lowest frequencies, so those keep small steps at any coarseness.
    let mut steps: [u16; 64] =
        std::array::from_fn(|i| (1.0 + coarseness * (i / 8 + i % 8) as f32).ceil() as u16);
    steps[63] = DITHER_COEFFICIENT;
    let table = || QuantizationTableType::Custom(Box::new(steps));

    let mut jpeg = Vec::new();
    let mut encoder = Encoder::new(&mut jpeg, 100);
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    encoder.set_quantization_tables(table(), table());
    encoder.set_optimized_huffman_tables(true);
    encoder.encode(ycbcr, size, size, ColorType::Ycbcr)?;
    Ok(jpeg)
}
