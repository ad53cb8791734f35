//! Plain WGSL keeps its meaning inside a module. Each case's `answer()` is worked out by hand from the specification.

use crate::support::*;

const CASES: &[(&str, f64)] = &[
    // Scope.
    ("const x = 2.0; fn answer() -> f32 { let y = x; let x = x * 5.0; { let x = x + 1.0; if x > 0.0 { return x + y; } } return 0.0; }", 13.0),
    ("const i = 100; fn answer() -> f32 { var sum = 0; for (var i = i - 98; i < 4; i++) { sum += i; } return f32(sum + i); }", 105.0),
    ("fn f(f: f32) -> f32 { return f * 2.0; } fn answer() -> f32 { return f(4.0); }", 8.0),
    ("struct S { v: f32 } fn g(S: S) -> S { return h(S.v); } fn h(v: f32) -> S { return S(v + 1.0); } fn answer() -> f32 { return g(S(1.0)).v; }", 2.0),
    ("const step = 3; fn answer() -> f32 { var n = 0; loop { let step = 1; continuing { n += step; break if n >= 4; } } return f32(n + step); }", 7.0),
    ("const A = 1; const B = 2; fn answer() -> f32 { switch 2 { case A: { return 1.0; } case 7, B: { let A = 5.0; return A; } default: { return 9.0; } } }", 5.0),
    ("fn answer() -> f32 { return later(LATE); } const LATE = EARLY * 2.0; const EARLY = 1.5; fn later(v: f32) -> f32 { return v; }", 3.0),
    ("const k = 1.0; fn answer() -> f32 { var r = 0.0; if r > 1.0 { let k = 5.0; r = k; } else if r < 1.0 { r = k; } while r < 3.0 { let k = 2.0; r += k; } return r + k; }", 4.0),
    // Members and swizzles that share names with declarations.
    ("const x = 7.0; const xy = 1.0; struct P { x: f32, answer: f32 } fn answer() -> f32 { let p = P(1.0, 2.0); return p.x + p.answer + vec2f(x, 0.0).xy.x + xy; }", 11.0),
    ("const fract = 1.0; const exp = 2.0; fn answer() -> f32 { var v = 2.5; return modf(v).fract + f32(frexp(v).exp) + fract + exp; }", 5.5),
    ("struct W { @size(32) @align(16) size: f32, align: f32, } const size = 3.0; fn answer() -> f32 { return W(1.0, 2.0).align + size; }", 5.0),
    // Names that Plunge uses.
    ("struct Particle { position: vec3f } fn lift(p: Particle) -> Particle { return Particle(p.position + 1.0); } fn answer() -> f32 { return lift(Particle()).position.y; }", 1.0),
    ("struct E { dt: f32 } const Engine = E(4.0); fn answer() -> f32 { let User = E(2.0); var System = E(1.0); System.dt += 1.0; return Engine.dt + User.dt + System.dt; }", 8.0),
    ("fn random(seed: f32) -> f32 { return seed; } fn given(v: f32) -> f32 { return v; } fn emit() -> f32 { return 1.0; } fn answer() -> f32 { return random(2.0) + given(3.0) + emit(); }", 6.0),
    ("var<private> state = 1.0; const params = 2.0; fn run(slot: f32) -> f32 { return slot; } const frame = 3.0; const words = 4.0; const LINKS = 5.0; fn answer() -> f32 { return run(state + params + frame + words + LINKS); }", 15.0),
    ("const pl_0f0_main = 1.0; struct T { pl_x: f32 } fn answer() -> f32 { let pl_fn_out_of_budget = 2.0; var pl_Engine_dt = T(3.0); for (var i = 0; i < 2; i++) { pl_Engine_dt.pl_x += pl_fn_out_of_budget; } return pl_Engine_dt.pl_x + pl_0f0_main; }", 8.0),
    ("struct Reader { n: f32 } fn answer() -> f32 { let input = 1.0; let particle = 2.0; let Chain = array(Reader(3.0)); let Parent = Reader(4.0); return input + particle + Chain[0].n + Parent.n; }", 10.0),
    // Shadowed built-ins, which the engine's code around the module still needs.
    ("fn min(a: f32, b: f32) -> f32 { return a + b; } fn select(a: f32) -> f32 { return -a; } fn round() -> f32 { return 1.0; } fn answer() -> f32 { return min(2.0, 3.0) + select(1.0) + round(); }", 5.0),
    ("alias vec3f = vec2<f32>; alias u32 = f32; fn answer() -> f32 { let v: vec3f = vec3f(1.5, 2.0); return u32(v.x); }", 1.5),
    ("fn answer() -> f32 { let a = length(vec2f(3.0, 4.0)); let length = 2.0; return a * length; }", 10.0),
    // Literals, comments and spacing.
    ("const e = 1.0; const f = 2.0; const u = 3.0; const p = 4.0; fn answer() -> f32 { return 1.e1 + 2e-1f * 5. + .5 + 0x1p1 + f32(0xe+1) + f32(3u) + 1.f + e + f + u + p; }", 42.5),
    ("/* fn answer() { /* nested } */ var<input> x; */ fn answer() -> f32 { // }\n return 1.0 /* Particle.nope */ + 1.0; } // \" unclosed", 2.0),
    ("fn\n\tanswer\r\n(\r\n)\n->\nf32{let\u{2028}größe=2.0;let 长度=Δ;return größe*长度;}const Δ=3.0;;;", 6.0),
    ("fn answer() -> f32 { var a = 5; var b = 2; a--; b++; return f32(a - -b + (a<<1u) + (a>>1u)) + f32(a<b||b>a); }", 17.0),
    // Types and templates.
    ("const N = 2; alias Row = array<vec2<f32>, (N + 1)>; fn answer() -> f32 { var grid: array<Row, N>; grid[1][N].y = 4.0; let bits = bitcast<vec2<u32>>(grid[1][2]); return bitcast<f32>(bits.y); }", 4.0),
    ("fn add(a: ptr<function, f32>, b: ptr<private, vec2f>,) { *a += (*b).y + b.x; } var<private> v: vec2f = vec2f(1.0, 2.0); fn answer() -> f32 { var<function> s: f32 = 1.0; add(&s, &v,); _ = s; return s; }", 4.0),
    ("var<private> calls: i32; fn next() -> i32 { calls++; return calls; } fn answer() -> f32 { next(); return f32(next() * 10 + next()); }", 23.0),
    ("fn answer() -> f32 { const TABLE = array(1.0, 2.0, 4.0); var i = 2; let m = mat2x2(1.0, 2.0, 3.0, 4.0); return TABLE[i] + determinant(m) + unpack2x16float(pack2x16float(vec2f(0.5, f32(i)))).x; }", 2.5),
    // Control flow.
    ("fn answer() -> f32 { var n = 0.0; loop { n += 1.0; if n > 3.0 { return n; } } }", 4.0),
    ("fn find() -> array<f32, 2> { for (var i = 0;; i++) { if i == 5 { return array(f32(i), 1.0); } } } fn answer() -> f32 { return find()[0]; }", 5.0),
    ("fn answer() -> f32 { var n = 0; for (var i = 0; i < 6; i++) { switch i { case 1 { continue; } case 2 { break; } default { n += i; } } n += 10; } return f32(n); }", 62.0),
    ("fn answer() -> f32 { var n = 0; loop { if n > 5 { break; } continuing { for (var j = 0; j < 2; j++) { n += 2; } } } return f32(n); }", 8.0),
    ("fn answer() -> f32 { var t = 0.0; for (var i = 0; i < 3; i++) { var z: array<f32, 2>; z[1] += 1.0; t += z[1]; for (var j: i32; j < 3; j++) { t += 10.0; } } return t; }", 93.0),
    ("override unset: f32; fn answer() -> f32 { return 1.0; }", 1.0),
    // Directives, annotations, and the rest of a shader that came along.
    ("diagnostic(off, derivative_uniformity); const_assert 1 < 2; const off = 1.0; @must_use @diagnostic(off, derivative_uniformity) fn one() -> f32 { const_assert off == 1.0; return off; } fn answer() -> f32 { return one(); }", 1.0),
    ("@id(7) override gain: f32 = 2.0; override twice = gain * 2.0; fn answer() -> f32 { return twice; }", 4.0),
    ("@group(0) @binding(0) var<uniform> camera: mat4x4f; @group(0) @binding(1) var image: texture_2d<f32>; var<workgroup> tile: array<f32, 4>; const position = 6.0;
      struct Out { @builtin(position) position: vec4f, @location(0) @interpolate(flat) n: u32 }
      @vertex fn vs(@builtin(vertex_index) n: u32) -> Out { return Out(camera[0], n); }
      @fragment fn fs(in: Out) -> @location(0) vec4f { if in.n == 0 { discard; } return dpdx(textureLoad(image, vec2i(), 0)); }
      @compute @workgroup_size(4) fn cs() { tile[0] = 1.0; workgroupBarrier(); }
      fn answer() -> f32 { return position; }", 6.0),
];

#[test]
fn pasted_code_keeps_its_meaning() {
    // All of them stand in one stack, twice, so that any name that leaked would clash.
    let item = |(index, _)| {
        format!("{{ module = 'case{index}', place = 0 }}, {{ module = 'case{index}', place = 1 }},")
    };
    let project = Project::new(&burst(
        1,
        &format!(
            "particle_update = [{}]",
            CASES.iter().enumerate().map(item).collect::<String>()
        ),
    ));
    for (index, (code, _)) in CASES.iter().enumerate() {
        let harness = format!(
            "var<input> place: i32; var<particle> result{index}: vec2<f32>; fn main() {{ Particle.result{index}[place] = answer(); }}"
        );
        project.write(
            &format!("modules/case{index}.wgsl"),
            &format!("{code}\n{harness}"),
        );
    }
    let state = project.sim(1);
    for (index, (code, expected)) in CASES.iter().enumerate() {
        assert_eq!(
            numbers(&column(&state, &format!("result{index}"))[0]),
            [*expected; 2],
            "{code}"
        );
    }
}

#[test]
fn pasted_code_works_as_a_library_and_in_a_scratch_pad() {
    let items = CASES.iter().enumerate().map(|(index, (code, _))| format!(
        "{{ wgsl = 'var<particle> from_library{index}: f32; Particle.from_library{index} = case{index}::answer();' }},
         {{ wgsl = {} }},", serde_json::json!(format!("{code}\nvar<particle> inline{index}: f32; fn main() {{ Particle.inline{index} = answer(); }}"))));
    let project = Project::new(&burst(
        1,
        &format!("particle_update = [{}]", items.collect::<String>()),
    ));
    CASES
        .iter()
        .enumerate()
        .for_each(|(index, (code, _))| project.write(&format!("modules/case{index}.wgsl"), code));
    let state = project.sim(1);
    for (index, (code, expected)) in CASES.iter().enumerate() {
        assert_eq!(
            ["from_library", "inline"]
                .map(|kind| column(&state, &format!("{kind}{index}"))[0].clone()),
            [*expected; 2],
            "{code}"
        );
    }
}
