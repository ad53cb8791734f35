//! Plunge against a hand-written kernel, and against the peer.

use crate::hand_written::{HandWritten, PARTICLES};
use crate::peer::Peer;
use crate::scenes::{self, Scene, falling, in_turns};
use crate::support::*;
use crate::{Row, Target};

const TURNS: usize = 5;

pub fn kernel() -> Result<Vec<Row>> {
    let (scene, hand_written) = (
        Scene::new(&scenes::burst(PARTICLES))?,
        HandWritten::start()?,
    );
    let mut plunge = scene.start(5)?;
    let pairs = (0..150)
        .map(|_| Ok([plunge.time_step()?, milliseconds(|| hand_written.step())?]))
        .collect::<Result<Vec<_>>>()?;
    hand_written.require_falling(pairs.len())?;
    scene.require_falling(10, PARTICLES)?;
    Ok(vec![Row::ratio(
        "1M, burst: Plunge / hand-written kernel",
        &pairs,
        Target::AtMost(1.15),
    )])
}

fn race(
    what: &str,
    scene: &Scene,
    (warmup, alive): (u32, u32),
    arguments: &str,
    least: f64,
) -> Result<Row> {
    let (peer, mut plunge) = (Peer::build()?, scene.start(warmup)?);
    let pairs = (0..TURNS)
        .map(|_| Ok([peer.median_frame(arguments)?, plunge.median_step(40)?]))
        .collect::<Result<Vec<_>>>()?;
    peer.require_falling(arguments, alive)?;
    scene.require_falling(warmup, alive)?;
    Ok(Row::ratio(
        &format!("{what}: peer / Plunge"),
        &pairs,
        Target::AtLeast(least),
    ))
}

pub fn burst() -> Result<Vec<Row>> {
    Ok(vec![race(
        "1M, burst",
        &Scene::new(&scenes::burst(PARTICLES))?,
        (10, PARTICLES),
        "burst 1000000",
        2.75,
    )?])
}

pub fn churn() -> Result<Vec<Row>> {
    let row = |(what, lifetime, flag): (&str, &str, &str)| {
        let scene = Scene::new(&falling(
            "e",
            1_100_000,
            "emitter_update = [{ module = 'spawn_rate', rate = 500000 }]",
            lifetime,
            "",
        ))?;
        race(
            &format!("1M, births and deaths, {what} lifetimes"),
            &scene,
            (185, PARTICLES),
            &format!("churn 1000000{flag}"),
            2.5,
        )
    };
    [
        ("equal", "2", ""),
        ("random", "'random_range(1.5, 2.5)'", " --random"),
    ]
    .into_iter()
    .map(row)
    .collect()
}

pub fn emitters() -> Result<Vec<Row>> {
    let scene = Scene::new(&scenes::many(100))?;
    let megabytes = scene.profile("--steps 1")?["buffer_bytes"]
        .as_f64()
        .ok_or("no size")?
        / 1e6;
    let (peer, hand_written, arguments) = (
        Peer::build()?,
        HandWritten::start()?,
        "burst 1000 --effects 100 --distinct",
    );
    let bare = || {
        Ok::<_, Box<dyn std::error::Error>>(median(
            (0..40)
                .map(|_| milliseconds(|| hand_written.dispatch(100, 1000)))
                .collect::<Result<_>>()?,
        ))
    };
    let floor = (0..TURNS)
        .map(|_| Ok([peer.median_frame(arguments)?, bare()?]))
        .collect::<Result<Vec<_>>>()?;
    Ok(vec![
        race(
            "100 emitters of 1,000",
            &scene,
            (10, 100_000),
            arguments,
            2.2,
        )?,
        Row::ratio(
            "100 dispatches of 1,000: peer / hand-written kernel",
            &floor,
            Target::None,
        ),
        Row::of(
            "100 emitters of 1,000: MB of buffers",
            &[[megabytes, 0.0]],
            |own, _| own,
            Target::AtMost(20.0),
        ),
    ])
}

pub fn instances() -> Result<Vec<Row>> {
    let places: String = (0..1000)
        .map(|at| format!("{{ position = [{}, 0, 0] }}, ", f64::from(at) * 0.06 - 30.0))
        .collect();
    let scene = Scene::new(&format!(
        "[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\ninstances = [{places}]"
    ))?;
    std::fs::write(scene.0.path().join("inner.toml"), scenes::burst(100))?;
    let pairs = in_turns(
        [&scene, &Scene::new(&scenes::burst(100_000))?],
        [1.0; 2],
        200,
    )?;
    Ok(vec![
        race(
            "1,000 instances of 100",
            &scene,
            (10, 100_000),
            "burst 100 --effects 1000",
            8.0,
        )?,
        Row::ratio(
            "1,000 instances of 100 / one emitter of 100,000",
            &pairs,
            Target::AtMost(1.5),
        ),
    ])
}

pub fn sprites() -> Result<Vec<Row>> {
    let scene = Scene::new(&scenes::sprites(false))?;
    let (peer, arguments) = (Peer::build()?, "burst 100000 --draw");
    let pairs = (0..TURNS)
        .map(|_| Ok([peer.median_frame(arguments)?, scene.median_frame()?]))
        .collect::<Result<Vec<_>>>()?;
    peer.require_falling(arguments, 100_000)?;
    scene.require_sprites()?;
    Ok(vec![Row::ratio(
        "100k alpha sprites at 1280x720: peer / Plunge",
        &pairs,
        Target::AtLeast(1.3),
    )])
}
