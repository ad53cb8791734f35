//! What surrounds the particles: the camera, the sun, the sky, the ground, and post-processing.

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The vertical field of view in degrees.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: Vec3::new(3.0, 2.5, 6.0),
            target: Vec3::Y,
            fov: 40.0,
        }
    }
}

/// Colours are linear.
#[derive(Clone, Copy, Debug)]
pub struct Scenery {
    pub image: PostProcessing,
    pub sun: Sun,
    pub sky: Sky,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug)]
pub struct PostProcessing {
    /// In stops.
    pub exposure: f32,
    /// The fraction of the light that is blurred.
    pub bloom: f32,
    pub vignette: f32,
    pub is_filmic: bool,
    pub antialias: bool,
}

impl PostProcessing {
    /// Whether post-processing would change nothing.
    pub fn is_plain(&self) -> bool {
        !self.is_filmic && [self.exposure, self.bloom, self.vignette] == [0.0; 3]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sun {
    /// Points toward the sun.
    pub direction: Vec3,
    pub color: Vec3,
    pub intensity: f32,
    pub shadows: bool,
    pub softness: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Sky {
    pub top: Vec3,
    pub horizon: Vec3,
    /// The light from above, and from below.
    pub ambient: Vec3,
    pub bounce: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Ground {
    /// The ground is solid only if it has a colour.
    pub color: Option<Vec3>,
    pub height: f32,
    pub roughness: f32,
    /// The distance from the origin at which the ground has faded into the horizon.
    pub reach: f32,
    pub grid: bool,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            image: PostProcessing {
                exposure: 0.0,
                bloom: 0.06,
                vignette: 0.0,
                is_filmic: true,
                antialias: true,
            },
            sun: Sun {
                direction: Vec3::new(0.45, 0.8, 0.4).normalize(),
                color: Vec3::new(1.0, 0.95, 0.86),
                intensity: 1.0,
                shadows: true,
                softness: 1.0,
            },
            sky: Sky {
                top: Vec3::new(0.003, 0.0036, 0.006),
                horizon: Vec3::new(0.008, 0.009, 0.015),
                ambient: Vec3::new(0.14, 0.18, 0.27),
                bounce: Vec3::new(0.05, 0.04, 0.04),
            },
            ground: Ground {
                color: None,
                height: 0.0,
                roughness: 0.8,
                reach: 12.0,
                grid: true,
            },
        }
    }
}
