//! Tables and point clouds as sources.

use serde_json::json;

use crate::support::*;

pub fn reading(source: &str, code: &str) -> Project {
    Project::new(&format!("[data]\nd = {source}\n[[emitter]]\nname = 'e'\ncapacity = 50\nemitter_spawn = [{{ module = 'spawn_burst', count = 'Data.d.count' }}]
particle_spawn = [{{ module = 'table_location', table = 'd' }}, {{ wgsl = '{code}' }}]"))
}

const MASS: &str = "Particle.mass = Data.d[Particle.id].mass_kg;";
const CLEAN: &str = "x,y,z,Mass (kg),name\n1.5,2,-3,1200.25,one\n4,0.125,6,0.5,two\n";

#[test]
fn a_table_reads_alike_however_a_spreadsheet_saved_it() {
    let project = reading("'d.csv'", MASS);
    let wide = |text: &str| {
        [0xfeff]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let spellings: [Vec<u8>; 13] = [
        "name,x,y,z,mass_kg\n,m,m,m,kg\na,1.5,2,-3,1200.25\nb,4,0.125,6,0.5\nTotal,5.5,2.125,3,1200.75".into(),
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").trim_end().into(),
        CLEAN.to_uppercase().replace(',', " , ").into(),
        european.replace("1200", "1.200").into(),
        format!("sep=;\nStars, by mass;;;;\n;;;;\n{}\n;;;;\n", european.replace("one\n", "one\n\n")).into(),
        format!("Report,2026,,,\n\n{}", CLEAN.replace("1200.25", "\"1,200.25\"").replace("two", "\"t,w\"\"o\nlines\""))
            .into(),
        CLEAN
            .replace("1.5", "\"1,5\"")
            .replace("1200.25", "\"1200,25\"")
            .replace("0.125", "\"0,125\"")
            .replace("0.5", "\"0,5\"")
            .into(),
        CLEAN.lines().map(|line| format!("\"{}\",\n", line.replace(',', "\",\""))).collect::<String>().into(),
        wide(&CLEAN.replace(',', "\t")),
        [b"Donn\xe9es\n", european.as_bytes()].concat(),
        b",position.x,position.y,position.z,mass_kg\n0,15e-1,2,-3,1200.25\n1,4,.125,+6,50%\n".into(),
    ];
    for spelling in spellings {
        std::fs::write(project.path("d.csv"), &spelling).unwrap();
        let state = project.sim(1);
        let found = [column(&state, "position"), column(&state, "mass")];
        assert_eq!(
            found,
            [
                &json!([[1.5, 2.0, -3.0], [4.0, 0.125, 6.0]]),
                &json!([1200.25, 0.5])
            ],
            "{}",
            String::from_utf8_lossy(&spelling)
        );
    }
}

#[test]
fn a_table_that_cannot_be_read_says_why_at_the_scenes_line() {
    let project = reading("'d.csv'", MASS);
    project.assert_refused("scene.toml:2:5", "there is no file");
    for (text, words) in [
        ("", "it is empty"),
        ("x,y,z,mass_kg\n", "no rows of numbers"),
        ("1,2,3,4\n5,6,7,8\n", "must name every column"),
        (
            &CLEAN[..CLEAN.len() - 10],
            "row 3 has 2 cells, and the header has 5",
        ),
        (
            &CLEAN.replace("one\n", "one\n\n").replace("0.5", "n/a"),
            "row 4 of the column `Mass (kg)` is `n/a`",
        ),
        (
            &CLEAN.replace("0.5", ""),
            "row 3 of the column `Mass (kg)` is empty",
        ),
        (
            &CLEAN.replace("Mass", "Mas"),
            "no column `mass_kg`; did you mean `mas_kg`",
        ),
        (&CLEAN.replace("name", "MASS_KG"), "two columns"),
        ("x\ty\tmass_kg\n1\t2\t1,250\n", "could be two numbers"),
        (
            "x;y;mass_kg;version\n1;2;1,250;1.2\n",
            "could be two numbers",
        ),
        ("x;y;mass_kg\n1;2;12.000\n", "could be two numbers"),
        (
            "x,y,mass_kg,note\n1,2,3,\"open\n4,5,6,lost\n",
            "a quote in row 2 is never closed",
        ),
        ("\u{89}PNG\r\n\u{1a}\n\0\0", "not text, from byte 9"),
    ] {
        project.write("d.csv", text);
        project.assert_refused("scene.toml:2:5", words);
    }
    project.write("d.csv", "x\ty\tmass_kg\n1\t2\t1,250\n3\t4\t\n");
    project.edit(
        "scene.toml",
        "'d.csv'",
        "{ file = 'd.csv', decimal = '.', missing = 7 }",
    );
    assert_eq!(column(&project.sim(1), "mass"), &json!([1250.0, 7.0]));
    project.write("d.csv", "x,y,mass_kg\n1,2,1 kg\n");
    project.assert_refused("scene.toml:2:", "is `1 kg`, not a number");
}

#[test]
fn cells_of_text_and_gaps_do_not_change_how_numbers_are_read() {
    let project = reading("{ file = 'd.csv', missing = 7 }", MASS);
    for text in [
        "x,y,mass_kg,tags\n0,0,7,\"1,2\"\n0,0,1.250,a\n",
        "x,y,mass_kg,note\n0,0,7,b;c\n0,0,1.25,see; 12\n",
        "x,y,mass_kg\nNA,NA,NA\n0,0,1.25\n",
        "name,x,y,mass_kg\nfirst,,,\nsecond,0,0,1.25\n",
        "name,x,y,mass_kg\n# 1,0,0,7\n# a remark\nb,0,0,1.25\n",
        "# x,y,mass_kg\n0,0,7\n0,0,1.25\n",
    ] {
        project.write("d.csv", text);
        assert_eq!(
            column(&project.sim(1), "mass"),
            &json!([7.0, 1.25]),
            "{text}"
        );
    }
    project.edit("scene.toml", "mass_kg", "tint.y");
    project.write("d.csv", "x,y,tint\n0,0,\n0,0,#00ff00\n0,0,\n");
    assert_eq!(column(&project.sim(1), "mass"), &json!([7.0, 1.0, 7.0]));
}

#[test]
fn a_point_cloud_must_be_as_its_header_says() {
    let project = reading("'d.ply'", "");
    for (format, body, words) in [
        (
            "ascii",
            "1 2 9\n3 4 9\n",
            "more numbers than its header says, in vertex 1 of 2",
        ),
        (
            "ascii",
            "1\n3 4 9\n",
            "fewer numbers than its header says, in vertex 1 of 2",
        ),
        ("binary_big_endian", "12345678", "goes on after byte"),
    ] {
        let properties = "property uchar x\nproperty uchar y";
        project.write(
            "d.ply",
            &format!(
                "ply\nformat {format} 1.0\nelement vertex 2\n{properties}\nend_header\n{body}"
            ),
        );
        project.assert_refused("scene.toml:2:5", words);
    }
}

#[test]
fn a_changed_table_is_reloaded_and_a_broken_one_leaves_the_effect_running() {
    let project = reading("'d.csv'", MASS);
    project.write("d.csv", CLEAN);
    let mut live = project.live();
    live.step(1);
    project.write("d.csv", &format!("{CLEAN}7,8,9,10,three\n"));
    assert!(live.reloaded().is_empty());
    assert_eq!(column(&live.step(1), "mass"), &json!([1200.25, 0.5, 10.0]));
    project.write("d.csv", "x,y,z,mass_kg\n1,2");
    assert_eq!(live.expect("error")["diagnostics"][0]["line"], 2);
    assert_eq!(live.step(1)["emitters"]["e"]["alive"], 3);
}

#[test]
fn a_point_cloud_reads_alike_as_text_and_in_both_byte_orders() {
    let project = reading(
        "'d.ply'",
        "Particle.color = Data.d[Particle.id].color; Particle.velocity = Data.d[Particle.id].normal;",
    );
    let header = |format: &str| {
        format!("ply\r\nformat {format} 1.0\r\ncomment first the faces\nelement face 1\nproperty list uchar short corners\nelement vertex 1
property double x\nproperty float y\nproperty short nx\nproperty char ny\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n")
    };
    let fields: [&[u8]; 10] = [
        &[2],
        &[7, 0],
        &[8, 0],
        &1.5_f64.to_le_bytes(),
        &2.0_f32.to_le_bytes(),
        &(-300_i16).to_le_bytes(),
        &[0xff],
        &[255],
        &[188],
        &[0],
    ];
    let big: Vec<u8> = fields
        .iter()
        .flat_map(|field| field.iter().rev())
        .copied()
        .collect();
    for (format, body) in [
        ("ascii", b"2 7 8\n1.5 2 -300 -1 255 188 0\n".to_vec()),
        ("binary_little_endian", fields.concat()),
        ("binary_big_endian", big),
    ] {
        let file = [header(format).as_bytes(), &body].concat();
        std::fs::write(project.path("d.ply"), &file).unwrap();
        let state = project.sim(1);
        assert_eq!(
            [column(&state, "position"), column(&state, "velocity")],
            [&json!([[1.5, 2.0, 0.0]]), &json!([[-300.0, -1.0, 0.0]])]
        );
        assert_close(vectors(column(&state, "color"))[0], [1.0, 0.503, 0.0], 1e-3);
        std::fs::write(project.path("d.ply"), &file[..file.len() - 3]).unwrap();
        project.assert_refused(
            "scene.toml:2:5",
            &format!("cut short at byte {}, in vertex 1 of 1", file.len() - 3),
        );
    }
}
