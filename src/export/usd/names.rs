//! Users' names as USD's identifiers and strings.

use std::collections::BTreeSet;

fn sanitised(name: &str) -> String {
    let letters: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect();
    if letters.starts_with(|c: char| !c.is_ascii_digit()) {
        letters
    } else {
        format!("_{letters}")
    }
}

/// A different identifier for each name, and none that is `reserved`. A name that is valid already stays.
pub fn identifiers(names: &[&str], reserved: &[&str]) -> Vec<String> {
    let mut taken = BTreeSet::from_iter(reserved.iter().map(|name| (*name).to_owned()));
    let stays = Vec::from_iter(
        names
            .iter()
            .map(|name| sanitised(name) == *name && taken.insert((*name).into())),
    );
    let unique = |(name, stays): (&&str, bool)| {
        let mut numbered = (1..).map(|number| {
            if number == 1 {
                sanitised(name)
            } else {
                format!("{}_{number}", sanitised(name))
            }
        });
        numbered
            .find(|candidate| stays || taken.insert(candidate.clone()))
            .unwrap_or_default()
    };
    names.iter().zip(stays).map(unique).collect()
}

pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        // Three octal digits cannot run into the next character.
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
