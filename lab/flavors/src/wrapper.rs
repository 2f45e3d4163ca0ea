//! Adapts a library's functions to the one value type that kernels use.

use fp64_lab_probes::{Format, Op};
use fp64_lab_translate::{Scalar, Signature, Type};

use crate::arguments::Arguments;
use crate::value::{Packing, Word};

/// What fills the lane that is not under test: any value that every operation accepts.
const IDLE_LANE: [&str; 2] = ["3.0", "0.0"];

/// A way to call a function as an operation.
pub(crate) struct Convention<'a> {
    op: Op,
    function: &'a Signature,
    packing: Packing,
    arguments: &'a Arguments,
    /// What each parameter is for.
    roles: Vec<Role>,
    /// Each operand holds two values, and the function computes two results side by side.
    has_two_lanes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It gets a value from `arguments`.
    Argument,
    Operand,
    Result,
    /// An operand that the result replaces.
    Both,
}

/// The uses that libraries make of pointers and `out` parameters, as the roles of the first, of
/// any in between, and of the last. The commonest comes first.
const POINTER_ROLES: [[Role; 3]; 5] = [
    [Role::Result; 3],
    [Role::Both; 3],
    [Role::Operand; 3],
    [Role::Operand, Role::Operand, Role::Result],
    [Role::Both, Role::Operand, Role::Operand],
];

impl Role {
    fn is_read(self) -> bool {
        matches!(self, Self::Operand | Self::Both)
    }

    fn is_written(self) -> bool {
        matches!(self, Self::Result | Self::Both)
    }
}

/// The types that can hold a value of a format, for messages.
pub(crate) fn value_types(format: Format) -> &'static str {
    match format {
        Format::DoubleSingle => "`vec2f` or of a struct of two `f32`",
        Format::Binary64 => "`vec2u` or of `f64`",
    }
}

/// What a parameter holds, whether or not it is a pointer.
pub(crate) fn pointee(ty: &Type) -> &Type {
    if let Type::Pointer(target) = ty { target } else { ty }
}

impl<'a> Convention<'a> {
    /// The way in which `function` can be `op`, if its words add up to the operands and a result.
    pub(crate) fn find(
        packing: Packing,
        arguments: &'a Arguments,
        op: Op,
        function: &'a Signature,
    ) -> Option<Self> {
        let is_pointer = |(_, ty): &(String, Type)| matches!(ty, Type::Pointer(_));
        let parameters = &function.parameters;
        let ends =
            (parameters.iter().position(is_pointer), parameters.iter().rposition(is_pointer));
        let with = |[first, between, last]: [Role; 3], has_two_lanes| {
            let role = |(index, parameter): (usize, &(String, Type))| match parameter.1 {
                Type::Pointer(_) if Some(index) == ends.0 => first,
                Type::Pointer(_) if Some(index) == ends.1 => last,
                Type::Pointer(_) => between,
                _ if arguments.value_for(parameter).is_some() => Role::Argument,
                _ => Role::Operand,
            };
            let roles = parameters.iter().enumerate().map(role).collect();
            Self { op, function, packing, arguments, roles, has_two_lanes }
        };
        let tried =
            POINTER_ROLES.into_iter().flat_map(|roles| [false, true].map(|two| (roles, two)));
        tried.map(|(roles, two)| with(roles, two)).find(|one| one.fits().unwrap_or(false))
    }

    /// Orders overloads: one value in each parameter is likelier to be meant than any packing.
    pub(crate) fn obscurity(&self) -> (bool, usize) {
        let operands = self.types(Role::is_read).count();
        (self.has_two_lanes, operands.abs_diff(self.op.arity()))
    }

    fn types(&self, wanted: fn(Role) -> bool) -> impl Iterator<Item = &Type> {
        let parameters = self.function.parameters.iter().zip(&self.roles);
        parameters.filter(move |(_, role)| wanted(**role)).map(|((_, ty), _)| pointee(ty))
    }

    fn size(&self, ty: &Type) -> Option<usize> {
        Some(self.packing.unpack(ty, "")?.len())
    }

    fn fits(&self) -> Option<bool> {
        let read: Vec<usize> =
            self.types(Role::is_read).map(|ty| self.size(ty)).collect::<Option<_>>()?;
        let written: Vec<&Type> =
            self.function.result.iter().chain(self.types(Role::is_written)).collect();
        let arity = self.op.arity();
        // No parameter may hold the low word of one operand and the high word of the next.
        let end =
            read.iter().try_fold(0, |at, size| (*size == 1 || at % 2 == 0).then(|| at + size));
        let takes_values = end == Some(2 * arity) && !self.has_two_lanes;
        if self.op.is_comparison() {
            return Some(takes_values && written == [&Type::Scalar(Scalar::Bool)]);
        }
        let written: Vec<usize> =
            written.into_iter().map(|ty| self.size(ty)).collect::<Option<_>>()?;
        let is_of_pairs = self.packing.syntax.format == Format::DoubleSingle;
        Some(match self.has_two_lanes {
            true => is_of_pairs && read == vec![4; arity] && written == [4],
            false => takes_values && written.iter().sum::<usize>() == 2,
        })
    }

    /// The function `{prefix}{op}`, which takes and returns pairs.
    pub(crate) fn wrapper(&self, prefix: &str) -> Option<String> {
        let (packing, syntax) = (self.packing, self.packing.syntax);
        let names: Vec<String> =
            ('a'..).take(self.op.arity()).map(|name| format!("{prefix}{name}")).collect();
        let (second, mut body) = (format!("{prefix}in_second_lane"), String::new());
        if self.has_two_lanes {
            // A bit of the data picks the lane, so that every sweep tries both.
            let is_odd = format!("({} & 1u) != 0u", syntax.bits(&format!("{}.x", names[0])));
            body += &syntax.bind("bool", &second, &is_odd);
        }
        let mut words = names.iter().flat_map(|name| self.operand_words(name, &second));
        let (mut passed, mut written) = (Vec::new(), Vec::new());
        for (index, (parameter @ (_, ty), role)) in
            self.function.parameters.iter().zip(&self.roles).enumerate()
        {
            if *role == Role::Argument {
                passed.extend(self.arguments.value_for(parameter));
                continue;
            }
            let (held, variable) = (pointee(ty), format!("{prefix}variable{index}"));
            let size = self.size(held)?;
            let value =
                role.is_read().then(|| packing.pack(held, words.by_ref().take(size).collect()));
            if matches!(ty, Type::Pointer(_)) {
                body += &syntax.variable(held, &variable, value.as_deref());
                passed.push(syntax.address(&variable));
            } else {
                passed.extend(value);
            }
            if role.is_written() {
                written.push((held, variable));
            }
        }
        let call = format!("{}({})", self.function.name, passed.join(", "));
        match &self.function.result {
            Some(ty) => {
                let result = format!("{prefix}result");
                body += &syntax.bind(&syntax.name_of(ty), &result, &call);
                written.insert(0, (ty, result));
            }
            None => body += &format!("    {call};\n"),
        }
        body += &format!("    return {};\n", self.returned(&written, &second)?);
        Some(syntax.function(&format!("{prefix}{}", self.op), &names, &body))
    }

    /// The words that stand for the operand `name`. `second` says which of two lanes it is in.
    fn operand_words(&self, name: &str, second: &str) -> Vec<Word> {
        let own = [0, 1].map(|index| Word::Of(name.to_owned(), index));
        if !self.has_two_lanes {
            return own.into();
        }
        let pairs = || own.iter().map(Word::to_string).zip(IDLE_LANE);
        let choose = |yes: &str, no: &str| Word::Other(self.packing.syntax.choice(second, yes, no));
        let first_lane = pairs().map(|(word, idle)| choose(idle, &word));
        first_lane.chain(pairs().map(|(word, idle)| choose(&word, idle))).collect()
    }

    /// The pair that the variables hold once the function has written them.
    fn returned(&self, written: &[(&Type, String)], second: &str) -> Option<String> {
        let syntax = self.packing.syntax;
        if self.op.is_comparison() {
            return Some(syntax.one_if(&written.first()?.1));
        }
        let words = written.iter().map(|(ty, place)| self.packing.unpack(ty, place));
        let words = words.collect::<Option<Vec<_>>>()?.concat();
        let lanes: Vec<String> = words.chunks(2).map(|lane| self.packing.pair(lane)).collect();
        match &lanes[..] {
            [first, other] => Some(syntax.choice(second, other, first)),
            _ => lanes.into_iter().next(),
        }
    }
}
