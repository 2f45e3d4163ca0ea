//! Random types, and what a module declares besides its functions.

use std::rc::Rc;

use crate::features::Feature;
use crate::generator::{Generator, Kind};
use crate::types::{Home, Scalar, Struct, Type};

/// What a uniform buffer aligns its arrays and structures to.
const UNIFORM_ALIGN: usize = 16;

impl Generator<'_> {
    /// A type for a variable or a parameter.
    pub fn any_type(&mut self) -> Type {
        // A type that is already in scope lets whole values be copied and passed on.
        let known = self.random.any(self.variables.iter().map(|own| own.ty.clone()));
        match known.filter(|ty| ty.is_sized() && ty.components() <= 24 && self.random.chance(30)) {
            Some(ty) => ty,
            None => self.type_for(Home::Function, 16),
        }
    }

    /// A scalar or vector type.
    pub fn vector_type(&self, home: Home) -> Type {
        let is_usable = |own: &Scalar| {
            self.has_scalar(*own) && (*own != Scalar::Bool || home == Home::Function)
        };
        let scalar = self.random.any(Scalar::ALL.into_iter().filter(is_usable));
        let width =
            if self.sometimes(Feature::Vectors, 60) { self.random.between(2, 4) } else { 1 };
        Type::Vector(scalar.unwrap_or(Scalar::U32), width)
    }

    /// A type that can live in a place, with about so many components at most.
    pub fn type_for(&mut self, home: Home, room: usize) -> Type {
        let vector = self.vector_type(home);
        if room >= 6 && self.sometimes(Feature::Structs, 30) {
            let known = self.structs.iter().filter(|ty| {
                matches!(ty, Type::Struct(own) if own.home >= home) && ty.components() <= room
            });
            return match self.random.any(known).cloned() {
                Some(ty) if self.random.chance(70) => ty,
                _ => self.new_struct(home, room, None),
            };
        }
        if room >= 4 && self.sometimes(Feature::Arrays, 30) {
            let length = self.random.between(1, 3);
            let mut element = self.type_for(home, (room - 1) / length);
            // WebGL2 has no arrays of arrays, so a program with one reaches fewer runners.
            if matches!(element, Type::Array(..)) && !self.has(Feature::NestedArrays) {
                element = vector;
            }
            if home == Home::Uniform && !element.stride().is_multiple_of(UNIFORM_ALIGN) {
                element = Type::Vector(Scalar::U32, self.random.between(3, 4));
            }
            return Type::Array(element.into(), length);
        }
        match vector.scalar().filter(|scalar| scalar.is_float()) {
            Some(scalar) if room >= 4 && self.sometimes(Feature::Matrices, 60) => {
                let avoids_two = home == Home::Uniform && !self.has(Feature::UniformTwoRows);
                let rows = self.random.between(if avoids_two { 3 } else { 2 }, 4);
                Type::Matrix(scalar, self.random.between(2, (room / rows).clamp(2, 4)), rows)
            }
            _ => vector,
        }
    }

    /// Declares a structure, which may end in a given member.
    fn new_struct(&mut self, home: Home, room: usize, last: Option<Type>) -> Type {
        let count = self.random.between(1, 4);
        let mut types: Vec<_> =
            (0..count).map(|_| self.type_for(home, (room - 1) / count)).collect();
        if home == Home::Uniform {
            // This aligns the structure as a uniform buffer needs, with no attribute.
            types.insert(
                self.random.below(count + 1),
                Type::Vector(Scalar::U32, self.random.between(3, 4)),
            );
        }
        types.extend(last);
        let (mut members, mut texts) = (Vec::new(), Vec::new());
        let (mut end, mut widest) = (0_usize, 1);
        for ty in types {
            let (mut align, mut size, mut text) = (ty.align(), ty.size(), String::new());
            let is_loose_array =
                home == Home::Uniform && ty.scalar().is_none() && align < UNIFORM_ALIGN;
            if is_loose_array || self.sometimes(Feature::LayoutAttributes, 30) {
                align = self.random.pick(&[16, 32]).max(align);
                text += &format!("@align({align}) ");
            }
            if ty.is_sized() && self.sometimes(Feature::LayoutAttributes, 30) {
                size += self.random.pick(&[0, 4, 8, 20]);
                text += &format!("@size({size}) ");
            }
            (end, widest) = (end.next_multiple_of(align) + size, widest.max(align));
            let name = self.fresh_name("m");
            texts.push(format!("{text}{name}: {}", self.type_name(&ty)));
            members.push((name, ty));
        }
        let name = self.fresh_name("S");
        self.items.push(format!("struct {name} {{ {} }}", texts.join(", ")));
        let size = end.next_multiple_of(widest);
        let ty = Type::Struct(Rc::new(Struct { name, members, home, align: widest, size }));
        if ty.is_sized() {
            self.structs.push(ty.clone());
        }
        ty
    }

    /// How to write a type, which may be by an alias.
    pub fn type_name(&mut self, ty: &Type) -> String {
        if let Some((_, alias)) = self.aliases.iter().find(|(own, _)| own == ty) {
            return alias.clone();
        }
        if self.aliases.len() < 2 && self.sometimes(Feature::Aliases, 30) {
            let alias = self.fresh_name("A");
            self.items.push(format!("alias {alias} = {ty};"));
            self.aliases.push((ty.clone(), alias));
        }
        ty.to_string()
    }

    /// Declares a resource, and gives its name. `space` is what follows `var`.
    pub fn resource(&mut self, space: &str, ty: &str) -> String {
        let name = self.fresh_name("b");
        self.items.push(format!("@group(0) @binding({}) var{space} {name}: {ty};", self.bindings));
        self.bindings += 1;
        name
    }

    /// A type for a buffer. It is a structure more often than other types are.
    pub fn buffer_type(&mut self, home: Home) -> Type {
        if self.random.chance(70) {
            self.new_struct(home, 32, None)
        } else {
            self.type_for(home, 24)
        }
    }

    /// Whether the program declares overrides.
    pub fn has_overrides(&self) -> bool {
        self.has(Feature::EntryPoint) && self.has(Feature::Overrides)
    }

    /// Declares the constants, variables, read-only buffers and helper functions.
    pub fn module_scope(&mut self) {
        for percent in [80, 40] {
            if self.sometimes(Feature::Constants, percent) {
                let name = self.fresh_name("c");
                let declaration = self.constant_declaration(&name);
                self.items.push(declaration);
            }
        }
        if self.has_overrides() {
            self.override_declaration();
            self.override_declaration();
        }
        for percent in [100, 40] {
            if self.sometimes(Feature::Privates, percent) {
                self.private_variable();
            }
        }
        if self.has(Feature::Uniforms) {
            let ty = self.buffer_type(Home::Uniform);
            let name = self.resource("<uniform>", &ty.to_string());
            self.declare_fixed(&name, &ty, Kind::Input);
        }
        if self.has(Feature::Storage) {
            self.storage_buffer();
        }
        for percent in [100, 35] {
            if self.sometimes(Feature::Helpers, percent) {
                self.helper();
            }
        }
    }

    fn override_declaration(&mut self) {
        let ty = Type::Vector(self.vector_type(Home::Function).scalar().unwrap_or(Scalar::U32), 1);
        let (name, value) =
            (self.fresh_name("o"), self.initializer(&ty, usize::from(!ty.has_floats())));
        let id = if self.random.chance(30) {
            format!("@id({}) ", self.names.len())
        } else {
            String::new()
        };
        self.items.push(format!("{id}override {name}: {ty} = {value};"));
        self.declare(&name, &ty, Kind::Constant);
    }

    fn private_variable(&mut self) {
        let (name, ty) = (self.fresh_name("w"), self.any_type());
        let start = match self.random.chance(60) {
            true => format!(" = {}", self.initializer(&ty, self.random.below(2))),
            false => String::new(),
        };
        self.items.push(format!("var<private> {name}: {ty}{start};"));
        self.declare_fixed(&name, &ty, Kind::Memory("private"));
    }

    fn storage_buffer(&mut self) {
        let mut ty = self.buffer_type(Home::Storage);
        if self.has(Feature::RuntimeArrays) {
            ty = Type::Array(ty.into(), 0);
            if self.random.chance(50) {
                ty = self.new_struct(Home::Storage, 8, Some(ty));
            }
        }
        let name =
            self.resource(self.random.pick(&["<storage>", "<storage, read>"]), &ty.to_string());
        self.declare_fixed(&name, &ty, Kind::Input);
    }
}
