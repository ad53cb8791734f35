//! The types and defaults of a unit's inputs and attributes. naga evaluates them, so any constant
//! expression works.

use std::collections::{BTreeMap, BTreeSet};

use naga::{Expression, Handle};

use super::unit::{DeclarationId, Instance, Unit};
use crate::compile::wgsl::{Code, analyse, names};
use crate::module::{Kind, MAX_WORDS, Reference, Type};
use crate::source::{Diagnostic, Diagnostics, Memo};

#[derive(Default)]
pub struct Interface {
    /// The type and default of each input and attribute that could be evaluated.
    pub values: BTreeMap<DeclarationId, (Type, Vec<u32>)>,
    pub shared_structs: BTreeMap<DeclarationId, Type>,
}

pub fn evaluate(unit: &Unit, memo: &Memo, sink: &mut Diagnostics) -> Interface {
    let is_value = |place: &DeclarationId| {
        matches!(
            unit.at(*place).kind,
            Kind::Input { .. } | Kind::Attribute { .. }
        )
    };
    let places: Vec<DeclarationId> = unit
        .places()
        .filter(is_value)
        .filter(|place| sink.accept(check_constant(unit, *place)).is_some())
        .collect();
    let mut interface = Interface::default();
    let Some(first) = places.first() else {
        return interface;
    };

    let (given, shadowed, shared_structs) = Default::default();
    let instance = Instance {
        is_outer: false,
        number: 0,
        given: &given,
        chains: Default::default(),
        shadowed: &shadowed,
        shared_structs: &shared_structs,
        outcome: "",
        in_kernel: false,
    };
    let needed = unit.reachable(places.iter().copied());
    let variable =
        |place: DeclarationId| names::declaration(place.0, place.1, &unit.at(place).name);
    let mut code = Code::default();
    unit.emit(&needed, &instance, &mut code);
    for &place in &places {
        code.splice(
            &format!("var<private> {}", variable(place)),
            &unit.files[place.0].snippet,
            &unit.at(place).name_range,
        );
        unit.emit_pieces(place, &instance, &mut code);
    }
    let analysis = analyse(&code.text, memo);
    sink.extend(
        analysis
            .problems
            .iter()
            .map(|problem| problem.explained(&code, unit, &unit.name_span(*first), |_| None)),
    );
    let Some((module, _)) = &analysis.module else {
        return interface;
    };

    for place in places {
        let name = Some(variable(place));
        let Some((_, global)) = module
            .global_variables
            .iter()
            .find(|(_, global)| global.name == name)
        else {
            continue;
        };
        let value =
            value_of(module, global).map_err(|why| Diagnostic::error(&unit.name_span(place), why));
        interface
            .values
            .extend(sink.accept(value).map(|value| (place, value)));
    }
    for place in needed
        .into_iter()
        .filter(|place| unit.at(*place).kind == Kind::Struct)
    {
        let name = Some(names::own(0, place.0, &unit.at(place).name));
        let found = module.types.iter().find(|(_, ty)| ty.name == name);
        let ty = found.and_then(|(_, ty)| Type::from_naga(module, &ty.inner, ty.name.as_deref()));
        interface.shared_structs.extend(ty.map(|ty| (place, ty)));
    }
    interface
}

fn check_constant(unit: &Unit, place: DeclarationId) -> Result<(), Diagnostic> {
    let needed: BTreeSet<DeclarationId> = unit
        .reachable([place])
        .into_iter()
        .filter(|at| unit.at(*at).kind != Kind::Function)
        .collect();
    let varying = |file: usize, reference: &Reference| {
        let is_function = unit
            .target(file, reference)
            .is_some_and(|place| unit.at(place).kind == Kind::Function);
        is_function || !matches!(reference, Reference::Own(_) | Reference::Imported { .. })
    };
    match unit
        .references(&needed)
        .into_iter()
        .find(|((file, _), reference, _)| varying(*file, reference))
    {
        Some((_, _, span)) => Err(Diagnostic::error(
            &span,
            "a declaration's type and default must be constant",
        )
        .note("for a default that varies, test `given(name)` in `main`")),
        None => Ok(()),
    }
}

fn value_of(
    module: &naga::Module,
    global: &naga::GlobalVariable,
) -> Result<(Type, Vec<u32>), String> {
    let declared = &module.types[global.ty];
    let ty = Type::from_naga(module, &declared.inner, declared.name.as_deref())
        .ok_or("inputs and attributes are made of `f32`, `i32`, `u32` and `bool`")?;
    if ty.words() > MAX_WORDS {
        return Err(format!(
            "this has {} numbers, and the limit for an input or an attribute is {MAX_WORDS}",
            ty.words()
        ));
    }
    let default = global
        .init
        .map_or(Some(vec![0; ty.words()]), |init| words_of(module, init));
    let default = default
        .filter(|words| words.len() == ty.words())
        .ok_or("this default cannot be worked out as a constant")?;
    Ok((ty, default))
}

fn words_of(module: &naga::Module, expression: Handle<Expression>) -> Option<Vec<u32>> {
    Some(match &module.global_expressions[expression] {
        Expression::Literal(naga::Literal::F32(value)) => vec![value.to_bits()],
        Expression::Literal(naga::Literal::I32(value)) => vec![*value as u32],
        Expression::Literal(naga::Literal::U32(value)) => vec![*value],
        Expression::Literal(naga::Literal::Bool(value)) => vec![u32::from(*value)],
        Expression::Constant(constant) => words_of(module, module.constants[*constant].init)?,
        Expression::ZeroValue(ty) => {
            vec![0; Type::from_naga(module, &module.types[*ty].inner, None)?.words()]
        }
        Expression::Splat { size, value } => words_of(module, *value)?.repeat(*size as usize),
        Expression::Compose { components, .. } => components
            .iter()
            .map(|part| words_of(module, *part))
            .collect::<Option<Vec<_>>>()?
            .concat(),
        _ => return None,
    })
}
