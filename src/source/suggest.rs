//! Spelling suggestions.

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = name.to_lowercase();
    let allowed = (typed.chars().count() / 3).max(1);
    let rank = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let distance = strsim::osa_distance(&typed, &candidate);
        let abbreviates = typed.len() >= 3 && candidate.contains(&typed);
        (distance <= allowed && distance < typed.len() || abbreviates).then_some(distance)
    };
    let ranked = candidates
        .into_iter()
        .filter(|c| *c != name)
        .filter_map(|c| Some((rank(c)?, c)));
    ranked.min().map(|(_, candidate)| candidate)
}

/// The end of a message: "; did you mean …?", or nothing.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(name, candidates)
        .map(|meant| format!("; did you mean `{meant}`?"))
        .unwrap_or_default()
}

/// Formats names as "`a`, `b`, `c`".
pub fn quoted_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_near_names() {
        let names = ["velocity", "position", "age"];
        assert_eq!(closest("velocty", names), Some("velocity"));
        assert_eq!(closest("Position", names), Some("position"));
        assert_eq!(closest("aeg", names), Some("age"));
        assert_eq!(closest("pos", names), Some("position"));
        assert_eq!(closest("temperature", names), None);
    }
}
