//! The value of a constant expression, in double and in single precision.
//!
//! An operation on floats that is not worked out here is in doubt, so that a missing rule can
//! withhold a proof and never give one.

use std::rc::Rc;

use crate::{Scalar, Type, integer, is_built_in};

/// The relative difference that a few roundings explain.
const LAST_BITS: f64 = 16.0 * f32::EPSILON as f64;
/// Built-ins that do not round.
const EXACT: [&str; 9] =
    ["abs", "ceil", "clamp", "floor", "max", "min", "roundEven", "step", "trunc"];
/// Built-ins that are not worked out, and in which nothing cancels.
const STEADY: [&str; 3] = ["length", "normalize", "matrixCompMult"];

/// How far apart the values of a constant may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// By a few roundings.
    LastBits,
    /// Further: these are its values in double and in single precision.
    Wide(f32, f32),
    /// It is not worked out, and may differ by any amount.
    Unknown,
    /// It is `mediump` or `lowp`, which glslang forgets when it puts the value in place of the name.
    Reduced,
}

#[derive(Clone)]
pub enum Value {
    /// It is not a constant.
    Variable,
    /// An `int` or a `bool`.
    Integer(i32),
    Float(f64, f32),
    /// A vector, or an array of scalars or vectors.
    Parts(Rc<[Value]>),
    /// A constant of any shape that is not worked out, and holds no float.
    Whole,
    /// A constant that is not worked out and may hold floats, such as a matrix or a structure.
    Real,
}

use Value::{Float, Integer, Parts, Real, Variable, Whole};

/// A value, and how compilers may first differ on it.
type Outcome = (Value, Option<Spread>);

impl Value {
    pub fn literal(text: &str) -> Outcome {
        let digits = text.trim_end_matches(['f', 'F']);
        match (integer::literal(text), digits.parse().ok().zip(digits.parse().ok())) {
            (Some(_), _) if text.ends_with(['u', 'U']) => (Whole, None),
            (Some(x), _) => (Integer(x.cast_signed()), None),
            (None, Some((double, single))) => (Float(double, single), spread(double, single)),
            (None, None) => (Variable, None),
        }
    }

    pub fn array(elements: Vec<Self>) -> Self {
        let is_nested = |element: &Self| matches!(element, Parts(parts) if !is_vector(parts));
        match () {
            () if elements.iter().any(|element| matches!(element, Variable)) => Variable,
            () if elements.iter().any(is_nested) => Real,
            () => Parts(elements.into()),
        }
    }

    /// The result of a prefix operator.
    pub fn signed(self, operator: &str) -> Self {
        match (operator, self) {
            ("-", Integer(x)) => Integer(x.wrapping_neg()),
            ("-", Float(double, single)) => Float(-double, -single),
            ("!", Integer(x)) => Integer((x == 0).into()),
            ("~", Integer(x)) => Integer(!x),
            (_, Parts(parts)) if is_vector(&parts) => {
                Parts(parts.iter().map(|part| part.clone().signed(operator)).collect())
            }
            (_, other) => other,
        }
    }

    /// A swizzle, or a structure's member.
    pub fn member(self, letters: &str) -> Self {
        let Parts(parts) = &self else { return self };
        let part = |letter| parts.get("xyzwrgbastpq".find(letter)? % 4).cloned();
        letters.chars().map(part).collect::<Option<_>>().map_or(Real, vector)
    }

    pub fn element(self, index: &Self) -> Self {
        match (&self, index) {
            (_, Variable) => Variable,
            (Parts(parts), &Integer(n)) => parts.get(n as usize).cloned().unwrap_or(Real),
            (Parts(_), _) => Real,
            _ => self,
        }
    }

    /// The result of `?:` with this as its condition.
    pub fn choose(self, first: Self, second: Self) -> Self {
        match self {
            Variable => Variable,
            Integer(0) => second,
            Integer(_) => first,
            _ if matches!(first, Variable) || matches!(second, Variable) => Variable,
            _ if first.is_whole() && second.is_whole() => Whole,
            _ => Real,
        }
    }

    fn is_whole(&self) -> bool {
        match self {
            Parts(parts) => parts.iter().all(Self::is_whole),
            other => matches!(other, Integer(_) | Whole),
        }
    }

    /// Its components, if it is a vector, or else itself.
    fn components(&self) -> &[Self] {
        match self {
            Parts(parts) if is_vector(parts) => parts,
            other => std::slice::from_ref(other),
        }
    }

    fn converted(&self, to: Scalar) -> Outcome {
        let whole = |x: f64| if to == Scalar::Bool { (x != 0.0).into() } else { x.trunc() };
        let known = |x: f64| if to == Scalar::Uint { Whole } else { Integer(whole(x) as i32) };
        match (self, to) {
            (&Integer(x), Scalar::Float) => (Float(x.into(), x as f32), None),
            (Float(..), Scalar::Float) => (self.clone(), None),
            (_, Scalar::Float) => (Real, None),
            (&Integer(x), _) => (known(x.into()), None),
            (&Float(double, single), _) => {
                (known(double), unless_equal(whole(double), whole(single.into())))
            }
            _ => (Whole, (!self.is_whole()).then_some(Spread::Unknown)),
        }
    }
}

fn is_vector(parts: &[Value]) -> bool {
    parts.len() <= 4 && parts.iter().all(|part| matches!(part, Integer(_) | Float(..)))
}

/// The scalar or the vector that has some components.
fn vector(mut parts: Vec<Value>) -> Value {
    match parts.len() {
        1 => parts.remove(0),
        _ if is_vector(&parts) => Parts(parts.into()),
        _ if parts.iter().all(Value::is_whole) => Whole,
        _ => Real,
    }
}

/// A vector of some results, with the worst of their spreads.
fn gathered(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let (parts, spreads): (Vec<Value>, Vec<Option<Spread>>) = outcomes.unzip();
    (vector(parts), spreads.into_iter().flatten().max_by_key(|&it| it != Spread::LastBits))
}

/// The result of a binary operator, a constructor or a built-in.
pub fn apply(name: &str, is_struct: bool, operands: &[Value]) -> Outcome {
    if operands.is_empty() || operands.iter().any(|operand| matches!(operand, Variable)) {
        return (Variable, None);
    }
    let built = |scalar, size| {
        let parts = operands.iter().flat_map(Value::components).cycle().take(size);
        gathered(parts.map(|part| part.converted(scalar)))
    };
    match Type::built_in(name) {
        Some(Type::Scalar(scalar)) => return built(scalar, 1),
        Some(Type::Vector(scalar, size)) => return built(scalar, size),
        Some(_) => return (Real, None),
        None if is_struct => return (Real, None),
        None => {}
    }
    let size = operands.iter().map(|operand| operand.components().len()).max().unwrap_or(1);
    let each = (0..size).map(|n| {
        let parts = operands.iter().map(Value::components).map(|all| all.get(n).or(all.first()));
        on_scalars(name, &parts.collect::<Option<Vec<_>>>()?)
    });
    match each.collect::<Option<Vec<_>>>() {
        // Vectors are compared as a whole.
        Some(each) if size > 1 && matches!(name, "==" | "!=") => {
            (Whole, gathered(each.into_iter()).1)
        }
        Some(each) => gathered(each.into_iter()),
        None => not_worked_out(name, operands),
    }
}

fn not_worked_out(name: &str, operands: &[Value]) -> Outcome {
    let is_scaling = matches!(name, "*" | "/") && operands.iter().any(|x| matches!(x, Float(..)));
    match () {
        () if name.starts_with("unpack") => (Real, Some(Spread::LastBits)),
        () if name.ends_with("BitsToFloat") || name == "transpose" => (Real, None),
        () if name.starts_with("floatBitsTo") || operands.iter().all(Value::is_whole) => {
            (Whole, None)
        }
        () if is_scaling || STEADY.contains(&name) => (Real, Some(Spread::LastBits)),
        () => (Real, Some(Spread::Unknown)),
    }
}

fn on_scalars(name: &str, operands: &[&Value]) -> Option<Outcome> {
    if let [&Integer(a), &Integer(b)] = *operands {
        return Some((integer::apply(name, a, b).map_or(Whole, Integer), None));
    }
    let float = |operand: &&Value| match **operand {
        Float(double, single) => Some((double, f64::from(single))),
        _ => None,
    };
    let (doubles, singles): (Vec<f64>, Vec<f64>) =
        operands.iter().map(float).collect::<Option<_>>()?;
    if let Some((double, single)) = compare(name, &doubles).zip(compare(name, &singles)) {
        return Some((Integer(double.into()), unless_equal(double.into(), single.into())));
    }
    let double = work_out(name, &doubles, |x| x)?;
    let single = work_out(name, &singles, |x| (x as f32).into())? as f32;
    // Libraries differ on a built-in's last bit even where its value is a float: ANGLE's
    // `log2(8192.0)` is below 13.
    let rough = (is_built_in(name) && !EXACT.contains(&name)).then_some(Spread::LastBits);
    let was_far =
        doubles.iter().zip(singles).any(|(&double, single)| is_far(double, single as f32));
    Some((Float(double, single), spread(double, single).or(rough).filter(|_| !was_far)))
}

fn is_far(double: f64, single: f32) -> bool {
    let (a, b) = (f64::from(double as f32), f64::from(single));
    a != b
        && (b.is_infinite()
            || (a - b).abs().partial_cmp(&(LAST_BITS * b.abs())).is_none_or(|x| x.is_gt()))
}

fn spread(double: f64, single: f32) -> Option<Spread> {
    match double as f32 {
        rounded if rounded == single || (rounded.is_nan() && single.is_nan()) => None,
        rounded if is_far(double, single) => Some(Spread::Wide(rounded, single)),
        _ => Some(Spread::LastBits),
    }
}

/// Integers and truths have no last bits.
fn unless_equal(double: f64, single: f64) -> Option<Spread> {
    (double != single).then_some(Spread::Wide(double as f32, single as f32))
}

fn compare(name: &str, operands: &[f64]) -> Option<bool> {
    let &[a, b] = operands else { return None };
    Some(match name {
        "==" | "equal" => a == b,
        "!=" | "notEqual" => a != b,
        "<" | "lessThan" => a < b,
        "<=" | "lessThanEqual" => a <= b,
        ">" | "greaterThan" => a > b,
        ">=" | "greaterThanEqual" => a >= b,
        _ => return None,
    })
}

/// An operation on floats. `round` is applied between the steps of one that has several.
///
/// It has no value where GLSL leaves it undefined, since ANGLE then folds it to zero.
fn work_out(name: &str, operands: &[f64], round: fn(f64) -> f64) -> Option<f64> {
    Some(match (name, operands) {
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("abs", [a]) => a.abs(),
        ("floor", [a]) => a.floor(),
        ("ceil", [a]) => a.ceil(),
        ("trunc", [a]) => a.trunc(),
        ("roundEven", [a]) => a.round_ties_even(),
        ("fract", [a]) => a - a.floor(),
        ("mod", [a, b]) => a - round(b * round(a / b).floor()),
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("clamp", [a, low, high]) if low <= high => a.max(*low).min(*high),
        ("mix", [a, b, t]) => round(a * round(1.0 - t)) + round(b * t),
        ("step", [edge, a]) => (a >= edge).into(),
        ("sqrt", [a]) => a.sqrt(),
        ("inversesqrt", [a]) => a.sqrt().recip(),
        ("radians", [a]) => a.to_radians(),
        ("degrees", [a]) => a.to_degrees(),
        ("sin", [a]) => a.sin(),
        ("cos", [a]) => a.cos(),
        ("tan", [a]) => a.tan(),
        ("asin", [a]) => a.asin(),
        ("acos", [a]) => a.acos(),
        ("atan", [a]) => a.atan(),
        ("atan", [y, x]) if [*y, *x] != [0.0; 2] => y.atan2(*x),
        ("exp", [a]) => a.exp(),
        ("exp2", [a]) => a.exp2(),
        ("log", [a]) => a.ln(),
        ("log2", [a]) => a.log2(),
        ("pow", [a, b]) if *a > 0.0 || (*a == 0.0 && *b > 0.0) => a.powf(*b),
        _ => return None,
    })
    .filter(|value| value.is_finite() || !is_built_in(name))
}
