//! A whole shader around a library, for a browser's compiler.

use std::fmt::Write;

use fp64_lab_kernel::Stage;

use crate::{Direction, Function, Glsl, Precision, Storage, Type, Version};

impl Glsl {
    /// A shader that a browser compiles: this one, or else the library with a `main` that calls
    /// every function on uniforms and uses every result.
    pub fn calling_all(&self) -> String {
        self.calling(&self.functions)
    }

    /// As [`Self::calling_all`], with a library's `main` calling only some of its functions.
    pub fn calling<'f>(&self, functions: impl IntoIterator<Item = &'f Function>) -> String {
        let (mut shader, mut code, mut copied) =
            (format!("#version {}\n", self.version), String::new(), 0);
        for span in &self.directives {
            code += &self.text()[copied..span.start];
            copied = span.end;
            let line = &self.text()[span.clone()];
            if !line[1..].trim_start().starts_with("version") {
                shader += line;
            }
        }
        code += &self.text()[copied..];
        if self.main().is_some() {
            return shader + &code;
        }
        let p = self.prefix();
        let (mut uniforms, mut calls) = (String::new(), String::new());
        for (number, function) in functions.into_iter().enumerate() {
            self.call(function, &format!("{p}{number}"), &p, &mut uniforms, &mut calls);
        }
        let is_declared = |x: &&crate::Global| x.storage == Storage::Output;
        let output = match (self.stage, self.version, self.globals.iter().find(is_declared)) {
            (Stage::Vertex, ..) => format!("gl_Position = vec4({p}sum);"),
            (_, Version::Es100, _) => format!("gl_FragColor = vec4({p}sum);"),
            // A second output would need a location on the first.
            (.., Some(_)) => format!("gl_FragDepth = {p}sum;"),
            (.., None) => {
                _ = writeln!(uniforms, "out highp vec4 {p}output;");
                format!("{p}output = vec4({p}sum);")
            }
        };
        format!(
            "{shader}precision highp float;\n{code}\n{uniforms}\
             void main() {{\nhighp float {p}sum = 0.0;\n{calls}{output}\n}}\n"
        )
    }

    /// Adds a call of a function, whose own names start with `own`, and the uniforms that it takes.
    fn call(
        &self,
        function: &Function,
        own: &str,
        p: &str,
        uniforms: &mut String,
        calls: &mut String,
    ) {
        let (mut arguments, mut results) = (Vec::new(), Vec::new());
        for (number, parameter) in function.parameters.iter().enumerate() {
            let (given, local) = (format!("{own}_in{number}"), format!("{own}_out{number}"));
            let ty = &parameter.variable.ty;
            if parameter.direction != Direction::Out {
                _ = writeln!(uniforms, "uniform {};", ty.declare(Precision::High, &given));
            }
            if parameter.direction == Direction::In {
                arguments.push(given);
                continue;
            }
            _ = writeln!(calls, "{};", ty.declare(Precision::High, &local));
            let words = self.words("", ty).unwrap_or_default();
            for word in words.iter().filter(|_| parameter.direction == Direction::InOut) {
                _ = writeln!(calls, "{local}{0} = {given}{0};", word.path);
            }
            results.extend(words.into_iter().map(|word| format!("{local}{}", word.path)));
            arguments.push(local);
        }
        if function.result != Type::Void {
            let result = format!("{own}_result");
            _ = write!(calls, "{} = ", function.result.declare(Precision::High, &result));
            let words = self.words(&result, &function.result).unwrap_or_default();
            results.extend(words.into_iter().map(|word| word.path));
        }
        _ = writeln!(calls, "{}({});", function.name, arguments.join(", "));
        for result in results {
            _ = writeln!(calls, "{p}sum += float({result});");
        }
    }
}
