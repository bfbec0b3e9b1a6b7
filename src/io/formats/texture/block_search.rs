//! Searching for the wide block that has a sun's light and looks most like it.
//!
//! A colour moves in steps of 2% in BC6H, and of 9% to 19% in ASTC. So only some choices of weights
//! let all three channels land on their light. The search wanders among the blocks whose texels
//! are near the truth, and keeps the best that it meets.

use glam::{Vec2, Vec3A};

use super::wide_block::{CODES_PER_STOP, FULL_WEIGHT, Form, Lights, MOST_TEXELS, WideBlock};
use crate::color::luminance;

// The weights below were tuned on 120 blocks round the suns of six skies, at each size of block.

/// As multiples of the sky's mean: no difference shows below the first, and every one shows
/// between the second and the third.
const BLACK_DARK_WHITE: [f32; 3] = [1.0 / 1024.0, 1.0 / 16.0, 8.0];
/// How much a difference counts where it is too dark or too bright to show well.
const HIDDEN_WEIGHT: f32 = 0.35;
/// A texel's squared error in hue counts this many times as much as that in brightness.
const TEXEL_HUE_WEIGHT: f32 = 2.0;
/// The worst texel counts this much, beside the typical one.
const WORST_WEIGHT: f32 = 0.3;
/// The stops of error that these are as bad as: the middle of the light moved by a texel, and
/// errors in the texels that add up to all of the light. Without them a sun would drift and smear.
const MOVED_WEIGHT: f32 = 4.0;
const MISPLACED_WEIGHT: f32 = 4.0;
/// How much an error in the hue of the whole block's light counts, beside one in its strength.
const LIGHT_HUE_WEIGHT: f32 = 0.5;
/// The stops of error in the texels that one tolerance of error in the light is as bad as.
const LIGHT_WEIGHT: f32 = 0.25;
/// The walk minds the light only a little, or it would never leave a block that has it.
const WALKING_LIGHT_WEIGHT: f32 = 0.03;
/// The typical rise in its cost that the walk accepts, as a share.
const HEAT: f32 = 0.02;
/// Beyond this many tolerances, a worse light does not hold the walk back any more.
const WALKING_LIGHT_LIMIT: f32 = 5.0;
/// The stops by which a step may move a colour. The least is about one of ASTC's own steps.
const COLOR_NUDGES: [f32; 4] = [1.0 / 7.0, 1.0 / 7.0, 2.0 / 7.0, 4.0 / 7.0];

/// What is wrong with a block.
#[derive(Clone, Copy)]
pub struct Errors {
    /// In stops.
    texels: f32,
    /// In tolerances.
    light: f32,
}

impl Errors {
    /// The fourth power makes the light come first where it is far out.
    pub fn cost(self) -> f32 {
        self.texels + LIGHT_WEIGHT * (self.light + self.light.powi(4) / 4.0)
    }

    fn walking_cost(self) -> f32 {
        self.texels + WALKING_LIGHT_WEIGHT * self.light.min(WALKING_LIGHT_LIMIT)
    }
}

/// The best block so far of one form.
#[derive(Clone, Copy)]
pub struct Found {
    /// A place in the list of forms.
    pub form: usize,
    pub block: WideBlock,
    pub errors: Errors,
}

/// What is added to each channel of a light, so that one with next to none has next to no say.
fn ballast(light: Vec3A) -> Vec3A {
    (light.max_element() / 8.0 - light).max(Vec3A::ZERO)
}

/// The share by which a block's light is out, in strength and in hue.
pub fn light_error(found: Vec3A, wanted: Vec3A) -> f32 {
    let ratio = luminance(found.into()) / luminance(wanted.into());
    let hue_error = ((found - wanted * ratio) / (wanted + ballast(wanted))).abs().max_element();
    ((ratio - 1.0).powi(2) + (LIGHT_HUE_WEIGHT * hue_error).powi(2)).sqrt()
}

struct TrueTexel {
    light: Vec3A,
    codes: Vec3A,
    /// From the middle of the block's light.
    offset: Vec2,
}

/// One block's true texels.
pub struct Target<'a> {
    lights: &'a Lights,
    texels: Vec<TrueTexel>,
    light: Vec3A,
    /// The error in that light that is good enough.
    tolerance: f32,
    /// The codes of [`BLACK_DARK_WHITE`].
    limits: [Vec3A; 3],
}

impl<'a> Target<'a> {
    pub fn new(texels: &[Vec3A], lights: &'a Lights, sky_mean: f32, tolerance: f32) -> Self {
        let limits = BLACK_DARK_WHITE.map(|limit| lights.codes_of(Vec3A::splat(limit * sky_mean)));
        let (light, edge) = (texels.iter().sum::<Vec3A>(), texels.len().isqrt());
        let places = (0..texels.len()).map(|at| Vec2::new((at % edge) as f32, (at / edge) as f32));
        let moments = places.clone().zip(texels).map(|(place, texel)| place * texel.element_sum());
        let middle = moments.sum::<Vec2>() / light.element_sum();
        let texel = |(place, &light)| TrueTexel {
            light,
            codes: lights.codes_of(light).max(limits[0]),
            offset: place - middle,
        };
        Self { lights, texels: places.zip(texels).map(texel).collect(), light, tolerance, limits }
    }

    pub fn errors_of(&self, texels: &[Vec3A]) -> Errors {
        self.errors(texels.iter().map(|&texel| self.lights.codes_of(texel)))
    }

    /// Every form is searched for `steps` in all, then the better half of them, and so on.
    pub fn search(&self, forms: &[Form], steps: usize) -> Found {
        let start = |(index, form)| {
            let mut block = self.first_guess(form);
            let errors = self.settle(form, &mut block);
            Found { form: index, block, errors }
        };
        let mut rivals: Vec<Found> = forms.iter().enumerate().map(start).collect();
        loop {
            let count = rivals.len();
            for rival in &mut rivals {
                *rival = self.walk(&forms[rival.form], *rival, steps / count);
            }
            if count == 1 {
                return rivals[0];
            }
            rivals.sort_by(|a, b| a.errors.cost().total_cmp(&b.errors.cost()));
            rivals.truncate(count / 2);
        }
    }

    fn errors(&self, texels: impl Iterator<Item = Vec3A>) -> Errors {
        let [black, dark, white] = self.limits;
        let shown = |codes: Vec3A| codes.max(dark).min(white).lerp(codes.max(black), HIDDEN_WEIGHT);
        let (mut squares, mut worst) = (0.0, 0.0f32);
        let (mut light, mut misplaced, mut moment) = (Vec3A::ZERO, Vec3A::ZERO, Vec2::ZERO);
        for (codes, wanted) in texels.zip(&self.texels) {
            let off = shown(codes) - shown(wanted.codes);
            let brighter = off.element_sum() / 3.0;
            let square = brighter.powi(2) + TEXEL_HUE_WEIGHT * (off - brighter).length_squared();
            squares += square;
            worst = worst.max(square);

            let found = self.lights.of(codes);
            light += found;
            misplaced += (found - wanted.light).abs();
            moment += wanted.offset * found.element_sum();
        }
        let typical = (squares / self.texels.len() as f32).sqrt();
        let astray = MOVED_WEIGHT * moment.length() + MISPLACED_WEIGHT * misplaced.element_sum();
        Errors {
            texels: (typical + WORST_WEIGHT * worst.sqrt()) / CODES_PER_STOP
                + astray / self.light.element_sum(),
            light: light_error(light, self.light) / self.tolerance,
        }
    }

    /// The darkest and brightest texels, with each weight the mean of the texels that it reaches.
    fn first_guess(&self, form: &Form) -> WideBlock {
        let level = |codes: Vec3A| codes.dot(self.light / self.light.element_sum());
        let by_level = |a: &Vec3A, b: &Vec3A| level(*a).total_cmp(&level(*b));
        let all_codes = || self.texels.iter().map(|texel| texel.codes);
        let dark = all_codes().min_by(by_level).unwrap_or_default();
        let bright = all_codes().max_by(by_level).unwrap_or_default();
        let mut sums = [(0.0, 0.0); MOST_TEXELS];
        for (codes, taps) in all_codes().zip(&form.taps) {
            let weight = level(codes - dark) / level(bright - dark).max(1.0) * FULL_WEIGHT;
            for &(at, share) in taps {
                let (sum, shares) = &mut sums[usize::from(at)];
                *sum += weight * f32::from(share);
                *shares += f32::from(share);
            }
        }
        WideBlock {
            dark: form.nearest_color(dark),
            bright: form.nearest_color(bright),
            weights: sums.map(|(sum, shares)| form.nearest_weight(sum / f32::max(shares, 1.0))),
        }
    }

    /// Moves the bright colour to where the block has its light, and tells what is then wrong.
    fn settle(&self, form: &Form, block: &mut WideBlock) -> Errors {
        let (blends, ballast) = (form.blends(block), ballast(self.light));
        let (mut light, mut moved_light) = (ballast, ballast);
        for (codes, blend) in form.texels(block, &blends).zip(blends) {
            let texel = self.lights.of(codes);
            light += texel;
            moved_light += texel * blend;
        }
        // One step of Newton's method: each texel moves by its blend of what the colour moves.
        let stops = ((self.light + ballast) / light).map(f32::log2) * light / moved_light;
        if stops.is_finite() {
            block.bright = form.nearest_color(form.color(block.bright) + stops * CODES_PER_STOP);
        }
        self.errors(form.texels(block, &blends))
    }

    fn walk(&self, form: &Form, mut best: Found, steps: usize) -> Found {
        // Each round has its own number of steps, and so its own seed.
        let (mut now, mut random) = (best, steps as u64);
        for _ in 0..steps {
            // Knuth's generator. Its high bits are the good ones.
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let [.., chance, kind, way, place] = random.to_le_bytes();
            let mut block = nudged(now.block, form, [kind, way, place]);
            let errors = self.settle(form, &mut block);
            let next = Found { block, errors, ..now };
            if errors.cost() < best.errors.cost() {
                best = next;
            }
            let slack = -HEAT * now.errors.texels * ((f32::from(chance) + 1.0) / 256.0).ln();
            if errors.walking_cost() < now.errors.walking_cost() + slack {
                now = next;
            }
        }
        best
    }
}

/// A block with one weight or one colour changed a little, as three random bytes decide.
fn nudged(mut block: WideBlock, form: &Form, [kind, way, place]: [u8; 3]) -> WideBlock {
    // Of every 32 steps, 20 move a weight and 3 the bright colour. The rest move the dark one.
    let (moves_weight, moves_bright) = (kind / 8 < 20, (20..23).contains(&(kind / 8)));
    let step = if way.cast_signed() < 0 { 1 } else { -1 };
    if moves_weight {
        let weight = &mut block.weights[usize::from(place) * form.grid / 256];
        let has_room = (0..form.weights.len() as i8).contains(&(*weight as i8 + step));
        *weight = weight.wrapping_add_signed(if has_room { step } else { -step });
    } else {
        let color = if moves_bright { &mut block.bright } else { &mut block.dark };
        let channels = [Vec3A::X, Vec3A::Y, Vec3A::Z, Vec3A::ONE][usize::from(place / 64)];
        let stops = f32::from(step) * COLOR_NUDGES[usize::from(way % 4)];
        *color = form.nearest_color(form.color(*color) + channels * stops * CODES_PER_STOP);
    }
    block
}
