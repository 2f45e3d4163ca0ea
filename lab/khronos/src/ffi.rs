//! One run of glslang, through its C interface.
//!
//! The safe wrapper cannot map bindings, which must happen between linking and generating code. It
//! also preprocesses in a pass of its own, which doubles the set-up and lets `#include` read files.

#![expect(unsafe_code, reason = "calls glslang's C interface")]

use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};

use fp64_lab_kernel::Stage;
use glslang::limits::DEFAULT_LIMITS;
use glslang::{Compiler, ShaderMessage, ShaderOptions};
use glslang_sys as sys;

use crate::{Error, Tool};

/// A language that glslang reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// HLSL.
    Hlsl,
    /// Desktop GLSL or GLSL ES, as its `#version` says.
    Glsl,
}

/// What glslang is asked to read.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub source: &'a CStr,
    pub language: Language,
    pub stage: Stage,
    pub entry_point: &'a CStr,
    /// Keeps the functions that glslang thinks nothing calls.
    pub keep_uncalled: bool,
    /// Writes an `OpLine` wherever the source's line changes.
    pub lines: bool,
}

/// The rules that the source is read under.
#[derive(Clone, Copy)]
enum Rules {
    /// Those of its own `#version`.
    Native,
    /// Vulkan's, relaxed to take OpenGL's loose uniforms, and perhaps at another version.
    Vulkan { version: Option<i32> },
}

impl Unit<'_> {
    /// Parses and links GLSL as an OpenGL driver would.
    pub fn check(self) -> Result<(), Error> {
        Run::link(self, Rules::Native).map(drop)
    }

    /// Generates SPIR-V 1.3, reading the source as `version` where that is given.
    pub fn generate(self, version: Option<i32>) -> Result<Vec<u32>, Error> {
        let run = Run::link(self, Rules::Vulkan { version })?;
        let program = run.program.as_ptr();
        // SAFETY: the program is linked and holds a shader of this stage. The words and the
        // messages belong to it, and are copied before it is dropped. The options are flags and
        // pointers that may be null, so zeros are valid.
        unsafe {
            if sys::glslang_program_map_io(program) == 0 {
                return Err(run.link_error());
            }
            let mut options = sys::glslang_spv_options_t {
                generate_debug_info: self.lines,
                disable_optimizer: true,
                ..std::mem::zeroed()
            };
            sys::glslang_program_set_source_file(program, stage(self.stage), c"shader".as_ptr());
            sys::glslang_program_SPIRV_generate_with_options(
                program,
                stage(self.stage),
                &mut options,
            );
            // glslang still writes a module when it meets something that it cannot express.
            let messages = text(sys::glslang_program_SPIRV_get_messages(program));
            if let Some(failure) = messages.lines().find(|line| !line.starts_with("warning")) {
                return Err(Error::new(Tool::Glslang, failure));
            }
            let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program)];
            sys::glslang_program_SPIRV_get(program, words.as_mut_ptr());
            Ok(words)
        }
    }

    fn input(self, rules: Rules) -> sys::glslang_input_t {
        use {sys::glslang_client_t as Client, sys::glslang_target_language_t as Target};
        let (client, target_language, mut messages) = match rules {
            Rules::Native => (Client::None, Target::None, ShaderMessage::DEFAULT),
            Rules::Vulkan { .. } => {
                let messages = ShaderMessage::SPV_RULES | ShaderMessage::VULKAN_RULES;
                (Client::Vulkan, Target::SPIRV, messages)
            }
        };
        messages.set(ShaderMessage::KEEP_UNCALLED, self.keep_uncalled);
        let language = match self.language {
            Language::Glsl => sys::glslang_source_t::GLSL,
            Language::Hlsl => {
                messages |= ShaderMessage::READ_HLSL | ShaderMessage::HLSL_OFFSETS;
                sys::glslang_source_t::HLSL
            }
        };
        sys::glslang_input_t {
            language,
            stage: stage(self.stage),
            client,
            client_version: sys::glslang_target_client_version_t::Vulkan1_1,
            target_language,
            target_language_version: sys::glslang_target_language_version_t::SPIRV1_3,
            code: self.source.as_ptr(),
            default_version: 100,
            default_profile: sys::glslang_profile_t::None,
            force_default_version_and_profile: 0,
            forward_compatible: 0,
            messages: (messages | ShaderMessage::SUPPRESS_WARNINGS).into(),
            // `ResourceLimits` is a transparent wrapper of the C struct.
            resource: ptr::from_ref(const { &DEFAULT_LIMITS }).cast(),
            callbacks: sys::glsl_include_callbacks_t {
                include_system: None,
                include_local: None,
                free_include_result: None,
            },
            callbacks_ctx: ptr::null_mut(),
        }
    }
}

/// A shader and the program that it is linked into.
struct Run {
    shader: NonNull<sys::glslang_shader_t>,
    program: NonNull<sys::glslang_program_t>,
}

impl Run {
    fn link(unit: Unit<'_>, rules: Rules) -> Result<Self, Error> {
        let no_start = || Error::new(Tool::Glslang, "could not start");
        // Never released, so each language version's built-in symbols are parsed once a process.
        Compiler::acquire().ok_or_else(no_start)?;
        let input = unit.input(rules);
        // SAFETY: glslang is initialised. `input` and the strings outlive the parse, which is the
        // last call to read them, and both handles live as long as `run`.
        unsafe {
            let run = Self {
                shader: NonNull::new(sys::glslang_shader_create(&input)).ok_or_else(no_start)?,
                program: NonNull::new(sys::glslang_program_create()).ok_or_else(no_start)?,
            };
            let (shader, program) = (run.shader.as_ptr(), run.program.as_ptr());
            if unit.language == Language::Hlsl {
                sys::glslang_shader_set_entry_point(shader, unit.entry_point.as_ptr());
            }
            if let Rules::Vulkan { version } = rules {
                let mut options = ShaderOptions::AUTO_MAP_BINDINGS;
                options |= ShaderOptions::AUTO_MAP_LOCATIONS;
                if unit.language == Language::Glsl {
                    options |= ShaderOptions::VULKAN_RULES_RELAXED;
                }
                sys::glslang_shader_set_options(shader, options.0);
                sys::glslang_shader_set_glsl_version(shader, version.unwrap_or(0));
            }
            // The parser preprocesses whatever it is given.
            sys::glslang_shader_set_preprocessed_code(shader, unit.source.as_ptr());
            if sys::glslang_shader_parse(shader, &input) == 0 {
                let log = text(sys::glslang_shader_get_info_log(shader));
                return Err(Error::from_glslang_log(&log));
            }
            sys::glslang_program_add_shader(program, shader);
            if sys::glslang_program_link(program, input.messages.0) == 0 {
                return Err(run.link_error());
            }
            Ok(run)
        }
    }

    fn link_error(&self) -> Error {
        // SAFETY: the program is alive, and owns its log.
        let log = unsafe { text(sys::glslang_program_get_info_log(self.program.as_ptr())) };
        Error::from_glslang_log(&log)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // SAFETY: each handle is deleted once, and the program first because it uses the shader.
        unsafe {
            sys::glslang_program_delete(self.program.as_ptr());
            sys::glslang_shader_delete(self.shader.as_ptr());
        }
    }
}

fn stage(stage: Stage) -> sys::glslang_stage_t {
    match stage {
        Stage::Compute => sys::glslang_stage_t::Compute,
        Stage::Fragment => sys::glslang_stage_t::Fragment,
        Stage::Vertex => sys::glslang_stage_t::Vertex,
    }
}

/// Copies a string that must be null or a live C string.
unsafe fn text(string: *const c_char) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
