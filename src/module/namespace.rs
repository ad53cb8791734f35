//! The namespaces of attributes, such as `Particle`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    Engine,
    User,
    System,
    Emitter,
    Particle,
    Parent,
    Child,
    Chain,
    Cell,
    Event,
    Surface,
}

impl Namespace {
    pub const ALL: [Self; 11] = [
        Self::Engine,
        Self::User,
        Self::System,
        Self::Emitter,
        Self::Particle,
        Self::Parent,
        Self::Child,
        Self::Chain,
        Self::Cell,
        Self::Event,
        Self::Surface,
    ];

    pub fn name(self) -> &'static str {
        [
            "Engine", "User", "System", "Emitter", "Particle", "Parent", "Child", "Chain", "Cell",
            "Event", "Surface",
        ][self as usize]
    }

    pub fn doc(self) -> &'static str {
        match self {
            Self::Engine => "The time, the step, the camera and the mouse. Read-only.",
            Self::User => "The values in the scene's `[user]` table. Read-only.",
            Self::System => "The attributes of the whole scene.",
            Self::Emitter => "The attributes of this emitter.",
            Self::Particle => "The attributes of this particle.",
            Self::Parent => "The particle next to this one in its chain, toward the root.",
            Self::Child => "The particle next to this one in its chain, toward the tip.",
            Self::Chain => "In a stage over chains: the particles of this chain, as `Chain[i]`.",
            Self::Cell => "In a stage over a grid: the attributes of this cell.",
            Self::Event => "In a handler: the particle that raised the event.",
            Self::Surface => "In a material: the point that is being shaded.",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|namespace| namespace.name() == name)
    }

    /// The namespace that `var<space>` declares into.
    pub fn of_space(space: &str) -> Option<Self> {
        [Self::System, Self::Emitter, Self::Particle, Self::Cell]
            .into_iter()
            .find(|n| n.name().to_lowercase() == space)
    }
}

impl std::fmt::Display for Namespace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
