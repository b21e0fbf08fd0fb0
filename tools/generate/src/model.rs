//! The C interface, as the writers need it.

/// A type, with the names that C uses.
#[derive(Clone, PartialEq)]
pub enum Type {
    Named(String),
    Const(Box<Type>),
    Mut(Box<Type>),
}

impl Type {
    pub fn in_rust(&self) -> String {
        match self {
            Self::Named(name) => name.clone(),
            Self::Const(target) => format!("*const {}", target.in_rust()),
            Self::Mut(target) => format!("*mut {}", target.in_rust()),
        }
    }

    pub fn in_c(&self) -> String {
        match self {
            Self::Named(name) => match name.as_str() {
                "f64" => "double",
                "i32" => "int32_t",
                "u64" => "uint64_t",
                "usize" => "size_t",
                "c_char" => "char",
                "c_void" => "void",
                other => other,
            }
            .into(),
            Self::Const(target) if matches!(**target, Self::Named(_)) => {
                format!("const {} *", target.in_c())
            }
            Self::Const(target) => format!("{}const *", target.in_c()),
            Self::Mut(target) => format!("{} *", target.in_c()).replace("* *", "**"),
        }
    }

    /// The name behind any pointers.
    pub fn base(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Const(target) | Self::Mut(target) => target.base(),
        }
    }
}

/// A field or a parameter.
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub doc: Vec<String>,
}

pub struct Variant {
    pub ident: String,
    /// How Rust parses and prints it, and so how R users write it.
    pub text: String,
    pub doc: Vec<String>,
}

pub enum Shape {
    Choice(Vec<Variant>),
    View(Type),
    Struct { fields: Vec<Field>, has_init: bool },
    Alias(String),
    Opaque,
}

pub struct Definition {
    pub name: String,
    /// The Rust type that it mirrors, whose name C++ shares.
    pub rust_name: Option<String>,
    pub doc: Vec<String>,
    pub shape: Shape,
}

pub struct Function {
    pub name: String,
    pub doc: Vec<String>,
    pub parameters: Vec<Field>,
    pub returns: Option<Type>,
}

impl Function {
    pub fn short_name(&self) -> &str {
        self.name.trim_start_matches("mstat_")
    }

    /// The parameters of an analysis between the context and the result.
    pub fn arguments(&self) -> impl Iterator<Item = &Field> {
        self.parameters[1..].iter().filter(|parameter| parameter.name != "out")
    }

    /// The struct that an analysis hands back, if any.
    pub fn result(&self) -> Option<&str> {
        self.parameters.iter().find(|parameter| parameter.name == "out").map(|out| out.ty.base())
    }
}

#[derive(Default)]
pub struct Interface {
    pub definitions: Vec<Definition>,
    pub functions: Vec<Function>,
}

impl Interface {
    pub fn find(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// The function that makes this view of a description.
    pub fn constructor(&self, view: &Type) -> Option<&Function> {
        let is_view = matches!(self.find(view.base())?.shape, Shape::Struct { .. });
        self.functions.iter().find(|function| is_view && function.returns.as_ref() == Some(view))
    }

    /// The functions that take a context and return a status.
    pub fn analyses(&self) -> impl Iterator<Item = &Function> {
        let status = Some(Type::Named("mstat_status".into()));
        self.functions.iter().filter(move |function| function.returns == status)
    }
}
