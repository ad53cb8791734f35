//! The device, and small helpers around it.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use wgpu::util::DeviceExt;

use super::Encoder;
use crate::source::hash_of;

const INSTALL_HINT: &str = "Install your GPU's Vulkan driver, or a software one: on Debian or Ubuntu, \
    `sudo apt install libvulkan1 mesa-vulkan-drivers`.";

/// The reason for the device's loss, once it is lost.
type Loss = Arc<OnceLock<String>>;

static NEWEST: Mutex<Option<Loss>> = Mutex::new(None);
static HAS_HUNG: AtomicBool = AtomicBool::new(false);

/// How long a wait may take. A software driver also compiles its shaders during the wait.
const TIMEOUT: Duration = Duration::from_secs(120);
const SOFTWARE_TIMEOUT: Duration = Duration::from_secs(1800);

#[derive(Clone)]
pub struct Gpu {
    /// `None` on a host's device.
    pub adapter: Option<wgpu::Adapter>,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub is_software: bool,
    /// The first error outside any scope.
    failure: Arc<OnceLock<String>>,
    loss: Loss,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::PRIMARY;
        // By default wgpu validates each indirect dispatch with an extra dispatch. Only the
        // engine's own kernels write those sizes, so skip that.
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Asks for no more than WebGPU's default limits, so that a scene that runs here runs anywhere.
    pub fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, String> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            force_fallback_adapter: false,
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| format!("no GPU adapter was found. {INSTALL_HINT}"))?;
        let mut required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        if std::env::var_os("PLUNGE_NO_TIMESTAMPS").is_some() {
            required_features = wgpu::Features::empty();
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
                format!(
                    "the adapter {} cannot run Plunge: {error}. {INSTALL_HINT}",
                    adapter.get_info().name
                )
            })?;
        let failure = Arc::new(OnceLock::new());
        let noted = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(noted.set(error.to_string()))
        }));

        let loss = Loss::default();
        let noted = loss.clone();
        device.set_device_lost_callback(move |_, why| drop(noted.set(why.to_lowercase())));
        NEWEST
            .lock()
            .into_iter()
            .for_each(|mut newest| *newest = Some(loss.clone()));
        Ok(Self {
            adapter: Some(adapter),
            failure,
            loss,
            ..Self::borrowed(&device, &queue)
        })
    }

    /// Errors outside a scope are left to the device's owner.
    pub fn borrowed(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            adapter: None,
            device: device.clone(),
            queue: queue.clone(),
            is_software,
            failure: Arc::default(),
            loss: Loss::default(),
        }
    }

    pub fn name(&self) -> String {
        self.device.adapter_info().name
    }

    pub fn has_timestamps(&self) -> bool {
        self.device
            .features()
            .contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    pub fn loss(&self) -> Option<String> {
        self.loss.get().cloned()
    }

    /// Why the most recently created device was lost, if it was.
    pub fn newest_loss() -> Option<String> {
        NEWEST.lock().ok()?.as_ref()?.get().cloned()
    }

    /// Runs `work`. Returns `None` if the device is lost by its end, which makes several wgpu calls
    /// panic.
    pub fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let result = std::panic::catch_unwind(AssertUnwindSafe(work));
        self.loss()
            .is_none()
            .then(|| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }

    /// Fails if the GPU has refused any work.
    pub fn health(&self) -> Result<(), String> {
        self.loss()
            .map_or(Ok(()), |why| Err(format!("the GPU was lost ({why})")))?;
        self.failure.get().map_or(Ok(()), |failure| {
            Err(format!("the GPU refused some work: {failure}"))
        })
    }

    /// Runs `create` inside error scopes, and returns any error from the driver.
    pub fn with_error_scope<T>(&self, create: impl FnOnce() -> T) -> Result<T, String> {
        let filters = [
            wgpu::ErrorFilter::OutOfMemory,
            wgpu::ErrorFilter::Internal,
            wgpu::ErrorFilter::Validation,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let errors: Vec<wgpu::Error> = scopes
            .into_iter()
            .rev()
            .filter_map(|scope| pollster::block_on(scope.pop()))
            .collect();
        // Vulkan can refuse a pipeline only by losing the device.
        self.loss().map_or(Ok(()), Err)?;
        errors.last().map_or(Ok(created), |error| {
            Err(error
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "))
        })
    }

    pub fn buffer(&self, label: &str, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        // A binding cannot be empty, nor smaller than one element.
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes.max(16),
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of(&self, label: &str, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(label),
                contents: bytemuck::cast_slice(words),
                usage,
            })
    }

    pub(super) fn dump_folder() -> Option<std::ffi::OsString> {
        std::env::var_os("PLUNGE_DUMP_SHADERS")
    }

    pub fn shader(&self, label: &str, code: &str) -> wgpu::ShaderModule {
        if let Some(folder) = Self::dump_folder() {
            let name = label.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let path = Path::new(&folder).join(format!("{name}-{:016x}.wgsl", hash_of(code)));
            if let Err(error) = std::fs::write(&path, code) {
                eprintln!("warning: cannot write {}: {error}", path.display());
            }
        }
        // wgpu reports the errors of code that does not parse.
        let source = super::prune::pruned(code)
            .map_or(wgpu::ShaderSource::Wgsl(code.into()), |module| {
                wgpu::ShaderSource::Naga(Cow::Owned(module))
            });
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source,
            })
    }

    /// A layout of buffers, numbered from 0. The flag is for a dynamic offset.
    pub fn bind_group_layout(
        &self,
        visibility: wgpu::ShaderStages,
        buffers: &[(wgpu::BufferBindingType, bool)],
    ) -> wgpu::BindGroupLayout {
        let kinds = buffers
            .iter()
            .map(|&(ty, has_dynamic_offset)| wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset,
                min_binding_size: None,
            });
        self.mixed_layout(visibility, kinds)
    }

    pub fn mixed_layout(
        &self,
        visibility: wgpu::ShaderStages,
        kinds: impl IntoIterator<Item = wgpu::BindingType>,
    ) -> wgpu::BindGroupLayout {
        let entries = (0..)
            .zip(kinds)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            });
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries.collect::<Vec<_>>(),
            })
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        self.device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups,
                immediate_size: 0,
            })
    }

    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, mut resource)| {
            // wgpu pads some buffers. Without an explicit size the padding is bound too, which can
            // exceed the binding limit.
            if let wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset,
                size: size @ None,
            }) = &mut resource
            {
                *size = wgpu::BufferSize::new(buffer.size() - *offset);
            }
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn bind_whole(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        self.bind_group(
            layout,
            buffers.iter().map(|buffer| buffer.as_entire_binding()),
        )
    }

    pub fn compute_pipeline(
        &self,
        label: &str,
        code: &str,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.entry_pipeline(&self.shader(label, code), None, layout)
    }

    pub fn entry_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: Option<&str>,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.device
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: entry_point,
                layout,
                module,
                entry_point,
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
    }

    /// Records some commands and submits them.
    pub fn submit(&self, record: impl FnOnce(&mut Encoder)) {
        let mut encoder = Encoder::new(self);
        record(&mut encoder);
        encoder.submit();
    }

    /// Runs the callbacks of work that has finished.
    pub fn poll(&self) {
        self.note(self.device.poll(wgpu::PollType::Poll));
    }

    /// A GPU that does not finish in time counts as lost. Metal can stay silent after an error.
    pub fn wait(&self) {
        if self.loss().is_some() {
            return;
        }
        let timeout = self.timeout();
        match self.device.poll(wgpu::PollType::Wait {
            submission_index: None,
            timeout: Some(timeout),
        }) {
            Err(wgpu::PollError::Timeout) => {
                self.loss
                    .get_or_init(|| format!("it did not finish its work within {timeout:?}"));
                HAS_HUNG.store(true, Ordering::Relaxed);
                // Dropping the device would wait for it again.
                std::mem::forget(self.clone());
            }
            result => self.note(result),
        }
    }

    pub(super) fn timeout(&self) -> Duration {
        let given = std::env::var("PLUNGE_GPU_TIMEOUT")
            .ok()
            .and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        given.unwrap_or(if self.is_software {
            SOFTWARE_TIMEOUT
        } else {
            TIMEOUT
        })
    }

    /// Whether any device may still be busy with work that was given up on.
    pub fn has_hung() -> bool {
        HAS_HUNG.load(Ordering::Relaxed)
    }

    fn note(&self, result: Result<wgpu::PollStatus, wgpu::PollError>) {
        if let Err(error) = result {
            self.failure.get_or_init(|| error.to_string());
        }
    }
}
