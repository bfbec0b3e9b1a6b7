//! The objects that stand under the built-in sky.

use welkin::scene::Scene;

pub fn still_life() -> Scene {
    Scene::still_life()
}
