//! Respells what FXC and DXC take from naga but glslang refuses or gets wrong. No line moves.
//!
//! The names added here hold two underscores together, which naga never leaves in a program's own.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A cast of zero to an array, or the end of a top-level declaration in naga's layout.
static CAST_OR_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\(([A-Za-z0-9_]+)((?:\[[0-9]+\])+)\)0(?-u:\b)|\n\}(?:;|(?m:$))"));
/// A global whose initialiser calls one of naga's helpers.
static CALLING_GLOBAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^static [^\n]*=[^\n]*(?:Construct|ZeroValue)"));

/// A query of one size, as naga and Tint write for `arrayLength`.
static BUFFER_SIZE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([A-Za-z0-9_]+)\.GetDimensions\(([A-Za-z0-9_]+)\);"));

/// The structure of columns that stands for a matrix with two rows in a uniform buffer.
static COLUMNS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^typedef struct \{[^\n]*\} (__mat([234])x2(?:_f32)?);"));
/// The start of a cast of a variable to such a matrix.
static MATRIX_CAST: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(\(float([234])x2\)([A-Za-z_])"));

/// A cast of zero to a matrix.
static ZERO_MATRIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\((float([234])x([234]))\)0(?-u:\b)"));

/// glslang gives SPIR-V's `Ldexp` a float exponent, which is invalid. This is HLSL's definition.
const LDEXP: &str = "#define ldexp(x, e) ((x) * exp2(e))\n#line 1\n";

/// HLSL that means to glslang what the original means to Microsoft's compilers.
pub(crate) struct RewrittenHlsl {
    pub source: String,
    /// Whether a function may be called from a global's initialiser alone.
    pub has_global_calls: bool,
}

pub(crate) fn respell(source: &str) -> RewrittenHlsl {
    let mended =
        wrap_array_casts(&shield_bitcasts(&size_in_bytes(&convert_columns(&spell_zeros(source)))));
    RewrittenHlsl {
        source: format!("{LDEXP}{}", separate_global_calls(&mended)),
        has_global_calls: CALLING_GLOBAL.is_match(source),
    }
}

/// glslang fills `(float3x3)0` from memory that it never set, so each zero is written out.
fn spell_zeros(source: &str) -> Cow<'_, str> {
    ZERO_MATRIX.replace_all(source, |cast: &Captures<'_>| {
        let (_, [ty, sides @ ..]) = cast.extract::<3>();
        let count = sides.iter().filter_map(|side| side.parse::<usize>().ok()).product();
        format!("{ty}({})", vec!["0.0"; count].join(", "))
    })
}

/// glslang cannot cast a structure of columns to a matrix, so `((float3x2)m)` becomes a call.
fn convert_columns(source: &str) -> String {
    let mut declared = Vec::new();
    let defined = COLUMNS.replace_all(source, |found: &Captures<'_>| {
        let (typedef, [name, count]) = found.extract();
        let columns = (0..count.parse().unwrap_or(0)).map(|column: u32| format!("m._{column}"));
        let (columns, ty) = (Vec::from_iter(columns).join(", "), format!("float{count}x2"));
        declared.push(count.to_owned());
        format!(
            "{typedef} {ty} matrix__{count}({name} m) {{ return {ty}({columns}); }} \
             {ty} matrix__{count}({ty} m) {{ return m; }}"
        )
    });
    let call = |cast: &Captures<'_>| match cast.extract() {
        (_, [count, start]) if declared.iter().any(|own| own == count) => {
            format!("matrix__{count}({start}")
        }
        (whole, _) => whole.to_owned(),
    };
    MATRIX_CAST.replace_all(&defined, call).into_owned()
}

/// glslang gives a `ByteAddressBuffer`'s size in words, where Direct3D gives it in bytes.
fn size_in_bytes(source: &str) -> Cow<'_, str> {
    BUFFER_SIZE.replace_all(source, |query: &Captures<'_>| {
        let declares = |end| source.contains(&format!("ByteAddressBuffer {}{end}", &query[1]));
        match declares(")") || declares(" :") {
            true => format!("{} {} *= 4u;", &query[0], &query[2]),
            false => query[0].to_owned(),
        }
    })
}

/// glslang folds `asuint` and `asint` of a constant as if it were a float, and `asfloat` as if it
/// were an integer. naga's signed `i + 1` holds `asuint(int(1))`, which came out as `0xff800000`.
/// A comma expression is never a constant and costs no instruction, so this writes `asuint((0, x))`.
fn shield_bitcasts(source: &str) -> String {
    let mut shielded = String::with_capacity(source.len());
    let mut open_is_bitcast = Vec::new();
    for piece in source.split_inclusive(['(', ')']) {
        shielded.push_str(piece);
        if let Some(before) = piece.strip_suffix('(') {
            let name = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            let is_bitcast = matches!(name, Some("asuint" | "asint" | "asfloat"));
            open_is_bitcast.push(is_bitcast);
            shielded.push_str(if is_bitcast { "(0, " } else { "" });
        } else if piece.ends_with(')') && open_is_bitcast.pop() == Some(true) {
            shielded.push(')');
        }
    }
    shielded
}

/// naga zeroes an array with `(float[4])0`. glslang can zero only a struct that way, so this wraps
/// each such array in one.
fn wrap_array_casts(source: &str) -> String {
    let (mut finished, mut current) = (String::with_capacity(source.len()), String::new());
    let mut copied = 0;
    for found in CAST_OR_END.captures_iter(source) {
        let whole = found.get_match();
        current.push_str(&source[copied..whole.start()]);
        copied = whole.end();
        if let (Some(element), Some(lengths)) = (found.get(1), found.get(2)) {
            let (element, lengths) = (element.as_str(), lengths.as_str());
            let wrapper = format!("zero__{copied}");
            finished.push_str(&format!("struct {wrapper} {{ {element} all{lengths}; }}; "));
            current.push_str(&format!("(({wrapper})0).all"));
        } else {
            finished.extend([&current, whole.as_str()]);
            current.clear();
        }
    }
    finished + &current + &source[copied..]
}

/// glslang puts a call in a global's initialiser down to the last function that it read. That is
/// usually the callee, so it reports recursion. An empty function takes the blame instead.
fn separate_global_calls(source: &str) -> String {
    let separate = |global: &Captures<'_>| {
        format!("void before__{}() {{}} {}", global.get_match().start(), &global[0])
    };
    CALLING_GLOBAL.replace_all(source, separate).into_owned()
}
