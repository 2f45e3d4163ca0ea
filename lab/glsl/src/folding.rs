//! Finds the constant expressions whose value depends on who folds them.
//!
//! glslang folds in double precision, ANGLE in single, and a driver in either. `PI - PI_HIGH` is
//! then a low word in one and zero in another, and the SPIR-V shows neither the subtraction nor
//! the doubt. So each constant expression is worked out here in both ways.

use rustc_hash::FxHashMap;

use crate::{Glsl, Kind, Precision, Scalar, Type, integer, is_built_in};

/// The relative difference that a few roundings explain.
const LAST_BITS: f64 = 16.0 * f32::EPSILON as f64;

/// A constant to which compilers may give different values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Folded {
    /// The place of its operator or its name, among the tokens.
    pub at: usize,
    /// How they may differ.
    pub spread: Spread,
}

/// How far apart the values of a constant may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// By a few roundings.
    LastBits,
    /// Further: these are its values in double and in single precision.
    Wide(f32, f32),
    /// It is `mediump` or `lowp`, which glslang forgets when it puts the value in place of the name.
    Reduced,
}

#[derive(Clone, Copy)]
enum Value {
    /// It is not known to be a constant.
    Other,
    Integer(i32),
    Float(f64, f32),
    /// The first so many are its components, each in double and in single precision.
    Vector([(f64, f32); 4], usize),
    /// A matrix, an array, or the result of a built-in that is not worked out here.
    Constant,
}

impl Value {
    /// The float or vector that a constructor makes of some parts.
    fn gathered(parts: &[Self], size: usize) -> Self {
        let mut all = Vec::new();
        for part in parts {
            match *part {
                Self::Integer(x) => all.push((x.into(), x as f32)),
                Self::Float(double, single) => all.push((double, single)),
                Self::Vector(own, size) => all.extend(&own[..size]),
                Self::Constant | Self::Other => return Self::Constant,
            }
        }
        match (size, &all[..]) {
            (_, []) => Self::Constant,
            (1, &[(double, single), ..]) => Self::Float(double, single),
            _ => Self::Vector(std::array::from_fn(|n| all[n % all.len()]), size.min(4)),
        }
    }

    fn swizzled(self, letters: &str) -> Self {
        let Self::Vector(parts, _) = self else { return self };
        let part = |letter| match "xyzwrgbastpq".find(letter) {
            Some(n) => Self::Float(parts[n % 4].0, parts[n % 4].1),
            None => Self::Constant,
        };
        Self::gathered(&Vec::from_iter(letters.chars().map(part)), letters.len())
    }
}

struct Folder<'g> {
    glsl: &'g Glsl,
    at: usize,
    /// Each name's declarations, with the place at which the scope of each ends.
    names: FxHashMap<&'g str, Vec<(usize, Value)>>,
    found: Vec<Folded>,
    /// The precision statements in force, each with the type that it is for.
    defaults: Vec<(&'g str, Precision)>,
}

impl Glsl {
    /// The constants that may be different in each compiler, in order.
    pub fn folded(&self) -> Vec<Folded> {
        let mut folder = Folder {
            glsl: self,
            at: 0,
            names: FxHashMap::default(),
            found: Vec::new(),
            defaults: Vec::new(),
        };
        folder.list(self.tokens.len());
        folder.found.sort_by_key(|folded| folded.at);
        folder.found.dedup();
        folder.found
    }
}

impl Folder<'_> {
    /// Reads any code up to a place, and gives the values between its commas.
    fn list(&mut self, end: usize) -> Vec<Value> {
        let (glsl, mut values, mut is_const) = (self.glsl, Vec::new(), false);
        let (outer_defaults, mut is_reduced) = (self.defaults.len(), false);
        while self.at < end {
            let start = self.at;
            match glsl.token(start) {
                "const" => (is_const, is_reduced) = (true, self.is_reduced(start + 1)),
                "precision" => {
                    let precision = Precision::named(glsl.token(start + 1));
                    self.defaults.extend(precision.map(|it| (glsl.token(start + 2), it)));
                }
                ";" | "{" => is_const = false,
                _ => {}
            }
            let before = start.checked_sub(1).map_or("", |before| glsl.token(before));
            let is_declared = glsl.tokens[start].kind == Kind::Word
                && (Type::built_in(before).is_some() || (is_const && matches!(before, "," | "]")))
                && glsl.token(start + 1) != "(";
            if is_declared {
                let is_array = glsl.token(start + 1) == "[";
                let after = if is_array { glsl.partner(start + 1) + 1 } else { start + 1 };
                let has_value = is_const && glsl.token(after) == "=";
                self.at = after + usize::from(has_value);
                let value = if has_value { self.sum(end) } else { Value::Other };
                // Every precision holds a small integer.
                let is_small = matches!(value, Value::Integer(-255..=255));
                if has_value && is_reduced && !is_small {
                    self.found.push(Folded { at: start, spread: Spread::Reduced });
                }
                // A parameter lasts to the end of the body that follows it.
                let scope = if glsl.token(end + 1) == "{" { glsl.partner(end + 1) } else { end };
                self.names.entry(glsl.token(start)).or_default().push((scope, value));
            } else if glsl.token(start) == "," {
                self.at += 1;
            } else {
                values.push(self.sum(end));
                self.at = self.at.max(start + 1);
            }
        }
        self.defaults.truncate(outer_defaults);
        values
    }

    /// Whether the type at a place, with or without a precision before it, is less than `highp`.
    fn is_reduced(&self, at: usize) -> bool {
        let default = || {
            let ty = match Type::built_in(self.glsl.token(at))? {
                Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => return None,
                Type::Scalar(Scalar::Float)
                | Type::Vector(Scalar::Float, _)
                | Type::Matrix { .. } => "float",
                _ => "int",
            };
            let stated = self.defaults.iter().rfind(|(of, _)| *of == ty).map(|&(_, it)| it);
            stated.or(self.glsl.default_precision(ty, 0))
        };
        Precision::named(self.glsl.token(at))
            .or_else(default)
            .is_some_and(|it| it < Precision::High)
    }

    fn sum(&mut self, end: usize) -> Value {
        self.chain(end, ["+", "-"], |this| this.chain(end, ["*", "/"], |this| this.signed(end)))
    }

    fn chain(
        &mut self,
        end: usize,
        operators: [&str; 2],
        part: impl Fn(&mut Self) -> Value,
    ) -> Value {
        let mut left = part(self);
        while self.at < end && operators.contains(&self.glsl.token(self.at)) {
            let at = self.at;
            self.at += 1;
            let right = part(self);
            left = self.apply(at, &[left, right]);
        }
        left
    }

    fn signed(&mut self, end: usize) -> Value {
        let mut sign = 1;
        while let symbol @ ("+" | "-") = self.glsl.token(self.at) {
            sign *= if symbol == "-" { -1 } else { 1 };
            self.at += 1;
        }
        let mut value = if self.at < end { self.primary() } else { Value::Other };
        while self.at < end && matches!(self.glsl.token(self.at), "." | "[") {
            if self.glsl.token(self.at) == "." {
                value = value.swizzled(self.glsl.token(self.at + 1));
                self.at = end.min(self.at + 2);
            } else {
                value = match self.bracket()[..] {
                    [Value::Integer(n @ 0..4)] => value.swizzled(&"xyzw"[n as usize..=n as usize]),
                    [Value::Integer(_)] => value,
                    _ => Value::Other,
                };
            }
        }
        match value {
            Value::Integer(x) => Value::Integer(x.wrapping_mul(sign)),
            Value::Float(double, single) if sign < 0 => Value::Float(-double, -single),
            Value::Vector(parts, size) if sign < 0 => {
                Value::Vector(parts.map(|(a, b)| (-a, -b)), size)
            }
            other => other,
        }
    }

    fn bracket(&mut self) -> Vec<Value> {
        let close = self.glsl.partner(self.at);
        self.at += 1;
        let values = self.list(close);
        self.at = close + 1;
        values
    }

    fn primary(&mut self) -> Value {
        let (at, text) = (self.at, self.glsl.token(self.at));
        match (self.glsl.tokens[at].kind, text) {
            (Kind::Symbol, "(" | "[" | "{") => match self.bracket()[..] {
                [only] if text == "(" => only,
                _ => Value::Other,
            },
            (Kind::Symbol, _) => Value::Other,
            (Kind::Number, _) => {
                self.at += 1;
                let digits = text.trim_end_matches(['f', 'F']);
                let float = || Some(Value::Float(digits.parse().ok()?, digits.parse().ok()?));
                let whole = integer::literal(text).map(|x| Value::Integer(x.cast_signed()));
                whole.or_else(float).unwrap_or(Value::Other)
            }
            (Kind::Word, _) => {
                self.at += 1;
                let is_type = Type::built_in(text).is_some();
                if self.glsl.token(self.at) == "(" && (is_type || is_built_in(text)) {
                    let arguments = self.bracket();
                    return self.apply(at, &arguments);
                }
                let Some(declared) = self.names.get_mut(text) else { return Value::Other };
                while declared.pop_if(|(scope, _)| *scope < at).is_some() {}
                declared.last().map_or(Value::Other, |&(_, value)| value)
            }
        }
    }

    /// The result of the operator, constructor or built-in at a place.
    fn apply(&mut self, at: usize, operands: &[Value]) -> Value {
        use Value::{Constant, Float, Integer, Other};
        let name = self.glsl.token(at);
        if operands.is_empty() || operands.iter().any(|operand| matches!(operand, Other)) {
            return Other;
        }
        let size = |operand: &Value| if let Value::Vector(_, size) = *operand { size } else { 1 };
        if let size @ 2.. = operands.iter().map(size).max().unwrap_or(1)
            && work_out(name, 1.0, 1.0).is_some()
        {
            let each = (0..size).map(|n| {
                let part = |operand: &Value| match *operand {
                    Value::Vector(parts, _) => Float(parts[n].0, parts[n].1),
                    other => other,
                };
                self.apply(at, &Vec::from_iter(operands.iter().map(part)))
            });
            return Value::gathered(&Vec::from_iter(each), size);
        }
        let (double, single) = match (Type::built_in(name), operands) {
            (Some(Type::Vector(Scalar::Float, size)), _) => return Value::gathered(operands, size),
            (Some(Type::Scalar(Scalar::Float)), [Value::Vector(..)]) => {
                return operands[0].swizzled("x");
            }
            (Some(Type::Scalar(Scalar::Float)), &[Integer(x)]) => return Float(x.into(), x as f32),
            (Some(Type::Scalar(Scalar::Int | Scalar::Uint)), &[Float(a, b)]) => {
                self.note(at, a.trunc(), b.trunc(), operands);
                return Integer(a as i32);
            }
            (Some(Type::Scalar(_)), &[only]) => return only,
            (Some(_), _) => return Constant,
            (_, &[Integer(a), Integer(b)]) if !is_built_in(name) => {
                return integer::apply(name, a, b).map_or(Other, Integer);
            }
            (_, &[Float(a, b)]) => (work_out(name, a, 0.0), work_out(name, b.into(), 0.0)),
            (_, &[Float(a, b), Float(c, d)]) => {
                (work_out(name, a, c), work_out(name, b.into(), d.into()))
            }
            _ if operands.iter().all(|operand| matches!(operand, Integer(_))) => return Other,
            _ => (None, None),
        };
        let Some((double, single)) = double.zip(single) else {
            self.found.push(Folded { at, spread: Spread::LastBits });
            return Constant;
        };
        self.note(at, double, single as f32, operands);
        Float(double, single as f32)
    }

    fn note(&mut self, at: usize, double: f64, single: f32, operands: &[Value]) {
        let is_far = |a: f64, b: f32| {
            let (a, b) = (f64::from(a as f32), f64::from(b));
            a != b && (a - b).abs().partial_cmp(&(LAST_BITS * b.abs())).is_none_or(|x| x.is_gt())
        };
        if double.is_nan() && single.is_nan() {
            return;
        }
        let was_far = operands.iter().any(|x| matches!(*x, Value::Float(a, b) if is_far(a, b)));
        // Libraries differ on a built-in's last bit, even at one precision.
        let is_rough = is_built_in(self.glsl.token(at)) && double != f64::from(single);
        if !was_far && (is_rough || double as f32 != single) {
            let wide = is_far(double, single).then_some(Spread::Wide(double as f32, single));
            self.found.push(Folded { at, spread: wide.unwrap_or(Spread::LastBits) });
        }
    }
}

fn work_out(name: &str, a: f64, b: f64) -> Option<f64> {
    Some(match name {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "abs" => a.abs(),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "trunc" => a.trunc(),
        "fract" => a - a.floor(),
        "mod" => a - b * (a / b).floor(),
        "min" => a.min(b),
        "max" => a.max(b),
        "sqrt" => a.sqrt(),
        "radians" => a.to_radians(),
        "degrees" => a.to_degrees(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "log" => a.ln(),
        "log2" => a.log2(),
        "pow" => a.powf(b),
        _ => return None,
    })
}
