//! Plunge against a hand-written kernel, and against the peer.

use crate::hand_written::{HandWritten, PARTICLES};
use crate::peer::Peer;
use crate::scenes::{self, Scene, falling};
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
        Target::AtMost(1.25),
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
        3.0,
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
        ("random", "'random_range(1.0, 3.0)'", " --random"),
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
            3.0,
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

/// As the peer draws: two pixels across and unsorted, on black, with no bloom and no tone map.
pub fn sprites() -> Result<Vec<Row>> {
    let scenery = "camera = { position = [0, -4, 400], target = [0, -4, 0], fov = 10.29 }\nimage = { bloom = 0, tone_map = 'none' }
        sky = { top = '#000', horizon = '#000' }\nground = { grid = false }\n";
    let scene = Scene::new(
        &(scenery.to_owned()
            + &scenes::burst(100_000)
            + "renderer = [{ type = 'sprite', size = 0.2, sort = false }]"),
    )?;
    let (peer, arguments) = (Peer::build()?, "burst 100000 --draw");
    let own = || {
        Ok::<_, Box<dyn std::error::Error>>(
            scene.profile("--warmup 30 --steps 30 --draw")?["step_ms"]
                .as_f64()
                .ok_or("no time")?,
        )
    };
    let pairs = (0..TURNS)
        .map(|_| Ok([peer.median_frame(arguments)?, own()?]))
        .collect::<Result<Vec<_>>>()?;
    peer.require_falling(arguments, 100_000)?;
    scene.require_falling(60, 100_000)?;
    // The ball is over 200 pixels across.
    scene.require_lit(45, 30_000)?;
    Ok(vec![Row::ratio(
        "100k alpha sprites at 1280x720: peer / Plunge",
        &pairs,
        Target::AtLeast(1.3),
    )])
}
