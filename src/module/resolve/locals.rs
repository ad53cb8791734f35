//! The names that a function declares, by block.

/// Local names, innermost scope last.
#[derive(Default)]
pub struct Locals<'a> {
    pub scopes: Vec<Scope<'a>>,
    /// A local is not in scope in its own initialiser, nor a parameter in its function's signature.
    pub pending: Vec<&'a str>,
}

#[derive(Default)]
pub struct Scope<'a> {
    names: Vec<&'a str>,
    /// The header of a `for`, which ends with the body.
    pub is_header: bool,
    pub is_loop: bool,
}

impl<'a> Locals<'a> {
    pub fn open(&mut self, is_header: bool) {
        self.scopes.push(Scope {
            names: Vec::new(),
            is_header,
            is_loop: false,
        });
    }

    pub fn close(&mut self) {
        self.scopes.pop();
        self.scopes.pop_if(|scope| scope.is_header);
    }

    pub fn activate(&mut self) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.names.append(&mut self.pending);
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.names.contains(&name))
    }
}
