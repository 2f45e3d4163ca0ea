//! The table of runners.
//!
//! To add one, write its [`Row`] beside the code that runs it, and give it a line here.

mod angle_fxc;
mod chromium;
mod device;
mod dxc;
mod fast_math;
mod fxc;
mod khronos;
mod msl_llvm;
mod strict;
mod variants;

use fp64_lab_results::{MissingRunner, Target};
use strum::{Display, EnumString, VariantArray};

use crate::row::Unavailable;
use crate::{FrontEnd, Row, Runner, Tools};

macro_rules! table {
    ($($name:ident => $row:path,)*) => {
        /// A runner's name. Results store it in kebab case, and list runners in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(Display, EnumString, VariantArray)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        pub enum RunnerName {
            $(#[doc = concat!("The runner whose row is `", stringify!($row), "`.")] $name,)*
        }

        impl RunnerName {
            /// All that the lab knows about it.
            pub fn row(self) -> &'static Row {
                match self {
                    $(Self::$name => &$row,)*
                }
            }
        }
    };
}

table! {
    Strict => strict::ROW,
    FastMath => fast_math::ROW,
    MslLlvm => msl_llvm::ROW,
    HlslGlslang => khronos::HLSL,
    GlslGlslang => khronos::GLSL,
    SpirvOpt => khronos::SPIRV,
    Fxc => fxc::ROW,
    Dxc => dxc::ROW,
    AngleFxc => angle_fxc::ROW,
    Vulkan => device::VULKAN,
    Gl => device::GL,
    Metal => device::METAL,
    Dx12Fxc => device::DX12_FXC,
    Dx12Dxc => device::DX12_DXC,
    ChromiumWebgpu => chromium::WEBGPU,
    ChromiumWebgl2 => chromium::WEBGL2,
}

impl RunnerName {
    /// The runner that gave a target's results, unless they came from a visitor's browser.
    pub fn of(target: &Target) -> Option<Self> {
        target.runner.parse().ok()
    }

    /// Whether it runs the translator under test, but cannot run one that is a command.
    ///
    /// wgpu has its own naga inside it, and the other two need GLSL ES 3.00.
    pub fn refuses_commands(self) -> bool {
        self.row().wgpu_api().is_some() || matches!(self, Self::AngleFxc | Self::ChromiumWebgl2)
    }

    /// Each variant of it that this machine can run.
    pub fn discover(self, tools: &Tools) -> Result<Vec<Box<dyn Runner>>, MissingRunner> {
        if self.refuses_commands() && tools.translator.is_command() {
            return Err(MissingRunner {
                runner: self.to_string(),
                reason: "it cannot take the code of a translator that is a command".to_owned(),
                remedy: "use a compiler runner, or give a checkout with --wgpu".to_owned(),
            });
        }
        let row = self.row();
        let translator = match row.translator {
            FrontEnd::BuiltIn => fp64_lab_translate::BUILT_IN,
            FrontEnd::UnderTest => tools.translator.name(),
            FrontEnd::Browser => "Tint",
        };
        let found = match row.only_on {
            Some(system) if system.to_string() != std::env::consts::OS => {
                Err(Unavailable::OnlyOn(system))
            }
            _ => (row.find)(row, Target::new(self, row.evidence(), translator), tools),
        };
        found.map_err(|reason| MissingRunner {
            runner: self.to_string(),
            reason: reason.to_string(),
            remedy: row.remedy.to_owned(),
        })
    }
}

impl dyn Runner + '_ {
    /// Whether it may not rewrite anything, so that any difference from `strict` is a fault.
    pub fn must_match_strict(&self) -> bool {
        let variant = self.target().variant.as_deref().unwrap_or_default();
        RunnerName::of(self.target())
            .is_some_and(|name| name.row().exact_variants.contains(&variant))
    }
}
