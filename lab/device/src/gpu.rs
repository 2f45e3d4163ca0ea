//! One open device.

use std::sync::{Arc, OnceLock, mpsc};

use fp64_lab_kernel::{Fault, Kernel, Language, ResourceKind};

use crate::refusal::fault_of;
use crate::{Adapter, Api, adapters};

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// Every block and every texture is read from the first slot of its kind.
    pub(crate) has_one_slot: bool,
    /// Depth textures can be copied to and from buffers.
    pub(crate) copies_depths: bool,
    pub(crate) api: Api,
    /// What wgpu said when the driver lost the device. Every later error only follows from that.
    pub(crate) lost: Arc<OnceLock<String>>,
}

/// Which of its adapter's features a device has. A feature can change the code that naga writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Features {
    /// Those that libraries of doubles need.
    ForKernels,
    /// Every one that is not experimental.
    All,
}

impl Features {
    pub(crate) fn for_kernel(kernel: &Kernel) -> Self {
        let extensions = fp64_lab_translate::enabled_extensions(&kernel.library);
        if extensions.iter().all(|name| *name == "wgpu_f64") { Self::ForKernels } else { Self::All }
    }

    fn mask(self) -> wgpu::Features {
        match self {
            Self::ForKernels => {
                wgpu::Features::SHADER_F64
                    | wgpu::Features::SHADER_INT64
                    | wgpu::Features::PASSTHROUGH_SHADERS
                    | wgpu::Features::TIMESTAMP_QUERY
            }
            Self::All => !wgpu::Features::all_experimental_mask(),
        }
    }
}

/// A compiled kernel.
pub(crate) trait Pipeline {
    /// Records the work for `lanes` lanes, and returns a mappable buffer that gets their output.
    fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        input: &[u32],
        lanes: usize,
    ) -> wgpu::Buffer;
}

impl Gpu {
    pub(crate) fn open(wanted: &Adapter, features: Features) -> Result<Self, Fault> {
        let found = adapters::enumerate(wanted.api).into_iter().find(|(found, _)| found == wanted);
        let (_, adapter) =
            found.ok_or_else(|| Fault::Failed(format!("{} is gone", wanted.name)))?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & features.mask(),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(Fault::failed)?;
        let lost = Arc::new(OnceLock::new());
        let told = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, why| _ = told.set(why));
        let flags = adapter.get_downlevel_capabilities().flags;
        Ok(Self {
            device,
            queue,
            has_one_slot: adapters::is_old_desktop_gl(&adapter),
            copies_depths: flags.contains(wgpu::DownlevelFlags::DEPTH_TEXTURE_AND_BUFFER_COPIES),
            api: wanted.api,
            lost,
        })
    }

    /// Whether all of a kernel's textures are read from the first unit.
    pub(crate) fn has_one_texture_unit(&self, kernel: &Kernel) -> bool {
        self.has_one_slot || kernel.language == Language::Glsl
    }

    /// Refuses what this adapter cannot do, of which wgpu would say little or nothing.
    pub(crate) fn require(&self, kernel: &Kernel) -> Result<(), Fault> {
        let count = |kind| kernel.resources.iter().filter(|one| one.kind == kind).count();
        if self.has_one_slot
            && (count(ResourceKind::Uniform) > 1 || count(ResourceKind::Storage) > 0)
        {
            return Err(Fault::Unsupported(
                "below GL 4.3, wgpu binds one uniform block only".into(),
            ));
        }
        let can_share = count(ResourceKind::UintTexel) <= 1 && count(ResourceKind::FloatTexel) == 0;
        if self.has_one_texture_unit(kernel) && !can_share {
            return Err(Fault::Unsupported(
                "in GLSL and below GL 4.3, wgpu can give a library one unsigned texture only"
                    .into(),
            ));
        }
        let enables_f64 =
            fp64_lab_translate::enabled_extensions(&kernel.library).contains(&"wgpu_f64");
        let doubles = wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
        if enables_f64 && !self.device.features().contains(doubles) {
            return Err(Fault::Unsupported("the adapter lacks SHADER_F64 or SHADER_INT64".into()));
        }
        Ok(())
    }

    /// Submits the commands that `record` gives.
    pub(crate) fn submit<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
    ) -> Result<T, Fault> {
        self.checked(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let value = record(&mut encoder);
            self.queue.submit([encoder.finish()]);
            value
        })
    }

    pub(crate) fn copy_for_reading(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
    ) -> wgpu::Buffer {
        let readback = self.readback_buffer(buffer.size());
        encoder.copy_buffer_to_buffer(buffer, 0, &readback, 0, buffer.size());
        readback
    }

    pub(crate) fn readback_buffer(&self, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Does `work`, and fails with the first error that wgpu reports for it.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, Fault> {
        let (value, error) = self.first_error(work);
        error.map_or(Ok(value), |error| Err(fault_of(&error)))
    }

    pub(crate) fn first_error<T>(&self, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [OutOfMemory, Validation, Internal].map(|f| self.device.push_error_scope(f));
        let value = work();
        let popped = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (value, popped.collect::<Vec<_>>().into_iter().next())
    }

    pub(crate) fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<u32>, Fault> {
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Fault::failed)?;
        mapped.recv().map_err(Fault::failed)?.map_err(Fault::failed)?;
        let bytes = buffer.get_mapped_range(..).map_err(Fault::failed)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
