//! `fp64-lab worker`, which the lab starts for anything that may hang or crash.

use anyhow::Result;

use super::Status;

/// Serve the lab that started this process
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    role: Role,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    /// naga and wgpu
    Stack,
    /// glslang and SPIRV-Tools
    Compilers,
    /// Vulkan drivers, as compilers
    Drivers,
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        match self.role {
            Role::Stack => fp64_lab_device::serve()?,
            Role::Compilers => fp64_lab_runners::serve_compilers()?,
            Role::Drivers => fp64_lab_runners::serve_drivers()?,
        }
        Ok(Status::AsExpected)
    }
}
