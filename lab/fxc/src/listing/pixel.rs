//! What a pixel shader has and a compute shader lacks: a position, a target and ANGLE's registers.

use std::collections::BTreeMap;

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use super::Shader;
use super::parse::{Class, Declaration};
use super::writer::{Type, Value};

/// The buffer that ANGLE fills itself. A kernel reads only its textures' base levels, which are 0.
const DRIVER_CONSTANTS: &str = "cb1";

pub(super) struct Pixel {
    /// The binding behind each register.
    bindings: BTreeMap<String, u32>,
    /// The position's register, and its variable.
    position: Option<(String, Word)>,
    target: Option<Word>,
}

impl Pixel {
    pub fn new(bindings: &BTreeMap<String, u32>) -> Self {
        Self { bindings: bindings.clone(), position: None, target: None }
    }
}

impl Shader {
    pub(super) fn declare_register(&mut self, name: &str, class: Class, rows: u32) -> Option<()> {
        match self.pixel.as_ref()?.bindings.get(name) {
            Some(&register) => {
                self.declare(Declaration::Resource { name, class, register, space: 0 })
            }
            None if name == DRIVER_CONSTANTS => {
                self.declare_array(name, rows, &vec![0; 4 * usize::from(u16::try_from(rows).ok()?)])
            }
            None => None,
        }
    }

    pub(super) fn declare_position(&mut self, register: &str) -> Option<()> {
        let ty = self.out.vector_type(Type::Float, 4);
        let variable = self.out.variable(StorageClass::Input, ty, None);
        let role = [variable, Decoration::BuiltIn as Word, BuiltIn::FragCoord as Word];
        self.out.decorate(Op::Decorate, &role);
        self.pixel.as_mut()?.position = Some((register.to_owned(), variable));
        Some(())
    }

    pub(super) fn declare_target(&mut self) -> Option<()> {
        let ty = self.out.vector_type(Type::Word, 4);
        let variable = self.out.variable(StorageClass::Output, ty, None);
        self.out.decorate(Op::Decorate, &[variable, Decoration::Location as Word, 0]);
        self.pixel.as_mut()?.target = Some(variable);
        Some(())
    }

    pub(super) fn read_position(&mut self, register: &str, component: usize) -> Option<Value> {
        let position = self.pixel.as_ref()?.position.as_ref();
        let variable = position.filter(|(name, _)| name == register)?.1;
        let ty = self.out.vector_type(Type::Float, 4);
        let whole = self.out.result(Op::Load, ty, &[variable]);
        let coordinate = self.out.component(whole, Type::Float, component);
        Some(self.out.convert(Op::Bitcast, Type::Word, &[coordinate]))
    }

    /// A pointer to one channel of the target.
    pub(super) fn target(&mut self, channel: usize) -> Option<Word> {
        let (variable, channel) = (self.pixel.as_ref()?.target?, self.out.word(channel as u32));
        Some(self.out.element(StorageClass::Output, variable, &[channel.id]))
    }
}
