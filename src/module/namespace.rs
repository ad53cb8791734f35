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
