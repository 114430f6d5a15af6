//! NVIDIA's driver, through cudarc.

use std::ffi::{CString, c_int, c_void};
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction_attribute, CUresult};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use morok_core::gpu::Shape;

use super::nvrtc::Nvrtc;
use super::{Address, Code, Driver, Module, Properties};
use crate::Error;
use crate::cuda::failure;

/// The handle of the stream that each thread has one of.
const PER_THREAD_STREAM: usize = 2;

/// The first version of CUDA whose driver has every function that is used here, and runs NVRTC 11.2's code.
const OLDEST_DRIVER: c_int = 11_020;

/// The driver's version of CUDA, as `13_000` for 13.0. cudarc panics if the library or one of its functions is
/// missing, and its own test for that exists only under some of its features, so this comes first.
fn version() -> Result<c_int, Error> {
    static VERSION: OnceLock<Result<c_int, Error>> = OnceLock::new();
    let find = || {
        let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
        // SAFETY: the library is NVIDIA's, which may be loaded at any time.
        let library = unsafe { libloading::Library::new(name) }.map_err(|error| {
            failure(format_args!(
                "no NVIDIA driver was found ({}); install one, and in a container, pass the GPU in",
                super::describe(&error)
            ))
        })?;
        let mut version = 0;
        // SAFETY: this is the function's type in `cuda.h`, and it may be called before `cuInit`.
        unsafe {
            if let Ok(get) = library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>("cuDriverGetVersion") {
                get(&mut version);
            }
        }
        // The driver is not made to be unloaded.
        std::mem::forget(library);
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(failure(format_args!(
                "the NVIDIA driver is for CUDA {major}.{minor}, and Morok needs 11.2 or later; update it"
            )));
        }
        Ok(version)
    };
    VERSION.get_or_init(find).clone()
}

/// The default stream of the GPU with this number.
pub(in crate::cuda) fn default_stream(ordinal: usize) -> Result<Arc<CudaStream>, Error> {
    version()?;
    let count = CudaContext::device_count().doing("starting CUDA")?;
    if ordinal >= count as usize {
        return Err(failure(format_args!(
            "there is no GPU {ordinal}: the driver sees {count}, numbered from 0; check `nvidia-smi` and \
             CUDA_VISIBLE_DEVICES"
        )));
    }
    Ok(CudaContext::new(ordinal).doing("opening the GPU")?.default_stream())
}

/// The stream for work that must be ordered with that of `stream`. A device serves every thread, so in place
/// of the per-thread streams it takes the default one, which is ordered with them all.
pub(in crate::cuda) fn ordered_with(stream: &Arc<CudaStream>) -> Arc<CudaStream> {
    match stream.cu_stream().addr() {
        PER_THREAD_STREAM => stream.context().default_stream(),
        _ => Arc::clone(stream),
    }
}

pub(in crate::cuda) struct Nvidia {
    stream: Arc<CudaStream>,
    capability: u32,
}

impl Nvidia {
    pub(in crate::cuda) fn new(stream: Arc<CudaStream>) -> Result<(Self, Properties), Error> {
        version()?;
        let context = stream.context();
        let read = || {
            let (major, minor) = context.compute_capability()?;
            Ok(Properties {
                name: context.name()?,
                capability: (major * 10 + minor) as u32,
                shared_bytes: context
                    .attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                    as u32,
                memory_bytes: context.total_mem()?,
            })
        };
        let properties = read().doing("asking what the GPU is")?;
        Ok((Self { stream, capability: properties.capability }, properties))
    }

    /// Whether memory is allocated and freed in the stream. cudarc does the same, and so can free ours.
    fn allocates_in_order(&self) -> bool {
        self.stream.context().has_async_alloc()
    }
}

/// Makes the stream's context that of this thread, and then does something in the stream.
fn within<T>(
    stream: &CudaStream,
    work: impl FnOnce(sys::CUstream) -> Result<T, DriverError>,
) -> Result<T, DriverError> {
    stream.context().bind_to_thread()?;
    work(stream.cu_stream())
}

impl Driver for Nvidia {
    fn allocate(&self, bytes: usize) -> Result<Option<Address>, Error> {
        // SAFETY: the memory is only handed out as an address, for use in this stream.
        let allocate = |stream| unsafe {
            if self.allocates_in_order() {
                result::malloc_async(stream, bytes)
            } else {
                result::malloc_sync(bytes)
            }
        };
        match within(&self.stream, allocate) {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            outcome => outcome.map(Some).doing("allocating"),
        }
    }

    unsafe fn free(&self, address: Address) {
        // SAFETY: the memory is freed after the queued work, and the caller vouches for the rest.
        let free = |stream| unsafe {
            if self.allocates_in_order() {
                return result::free_async(address, stream);
            }
            result::stream::synchronize(stream)?;
            result::free_sync(address)
        };
        // A GPU that has failed says so again at its next use, and frees its memory with its context.
        let _ = within(&self.stream, free);
    }

    unsafe fn upload(&self, from: &[u8], to: Address) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        within(&self.stream, |stream| unsafe { result::memcpy_htod_async(to, from, stream) })
            .doing("uploading")
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: the copy is over when this returns, and the caller vouches for both sides.
        let copy = |stream| unsafe {
            sys::cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream).result()?;
            result::stream::synchronize(stream)
        };
        within(&self.stream, copy).doing("downloading")
    }

    unsafe fn fill(&self, to: Address, value: u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let fill = |stream| unsafe { result::memset_d8_async(to, value, bytes, stream) };
        within(&self.stream, fill).doing("filling memory")
    }

    fn load(&self, code: &Code<'_>) -> Result<Box<dyn Module>, Error> {
        let (version, doing) = (version()? / 1000, "loading kernels");
        let nvrtc = Nvrtc::get(version)?;
        if nvrtc.version.0 > version {
            return Err(failure(format_args!(
                "the NVIDIA driver is for CUDA {version}, and cannot run what NVRTC {} compiles; update the \
                 driver, or set MOROK_NVRTC to an NVRTC {version}",
                nvrtc.version.0
            )));
        }
        let image = nvrtc.compile(code.source, self.capability)?;
        // SAFETY: the image is a whole cubin, or PTX that ends in NUL.
        let handle = within(&self.stream, |_| unsafe { result::module::load_data(image.as_ptr().cast()) });
        let mut module =
            Loaded { stream: Arc::clone(&self.stream), handle: handle.doing(doing)?, entries: vec![] };
        for launch in &code.sequence.launches {
            // SAFETY: the module is loaded, and the function is one of its own.
            unsafe {
                let name = CString::new(&*launch.name).unwrap_or_default();
                let entry = result::module::get_function(module.handle, name).doing(doing)?;
                // A kernel gets more than 48 KiB of shared memory only if it asks.
                let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                if launch.shape.shared_bytes > 48 << 10 {
                    result::function::set_function_attribute(
                        entry,
                        limit,
                        launch.shape.shared_bytes as c_int,
                    )
                    .doing(doing)?;
                }
                module.entries.push(entry);
            }
        }
        Ok(Box::new(module))
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.stream.synchronize().doing("waiting for the GPU")
    }

    fn stream(&self) -> Option<&Arc<CudaStream>> {
        Some(&self.stream)
    }
}

struct Loaded {
    stream: Arc<CudaStream>,
    handle: sys::CUmodule,
    entries: Vec<sys::CUfunction>,
}

// SAFETY: the driver's handles may be used from any thread that has made their context current.
unsafe impl Send for Loaded {}
// SAFETY: as above, and the driver locks them itself.
unsafe impl Sync for Loaded {}

impl Module for Loaded {
    unsafe fn launch(&self, entry: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Error> {
        let mut places: Vec<*mut c_void> = arguments.iter_mut().map(|word| (&raw mut *word).cast()).collect();
        let (entry, grid, block) = (self.entries[entry], (shape.blocks, 1, 1), (shape.threads, 1, 1));
        // SAFETY: the driver copies the arguments before it returns, and the caller vouches for them.
        let launch = |stream| unsafe {
            result::launch_kernel(entry, grid, block, shape.shared_bytes, stream, &mut places)
        };
        within(&self.stream, launch).doing("launching a kernel")
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: none of the module's kernels is left in the queue, and nothing else has its handles.
        let _ = self.stream.synchronize().and_then(|()| unsafe { result::module::unload(self.handle) });
    }
}

/// Turns the driver's failures into errors that say what to do.
pub(in crate::cuda) trait Doing<T> {
    fn doing(self, what: &str) -> Result<T, Error>;
}

impl<T> Doing<T> for Result<T, DriverError> {
    fn doing(self, what: &str) -> Result<T, Error> {
        self.map_err(|DriverError(code)| {
            failure(format_args!("{what} failed with {code:?}; {}", advice(code)))
        })
    }
}

fn advice(code: CUresult) -> &'static str {
    // These are numbers, since the names that cudarc has depend on its features.
    match code as u32 {
        2 => "the GPU's memory is full: drop tensors, call `Device::release_memory`, or stop its other users",
        34 => {
            "the loader found the toolkit's stub of the driver; take its `stubs` folder off the library path"
        }
        35 | 209 | 218 | 222 | 803 | 804 => {
            "the driver does not match NVRTC or the kernel module; update it and reboot, or set MOROK_NVRTC to \
             an older NVRTC"
        }
        46 => "another process has the GPU to itself; wait for that, or choose another GPU",
        100 | 101 => "the driver sees no such GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES",
        214 | 700 | 710 | 714..=719 => {
            "a kernel in this context has crashed, perhaps one of an earlier call, and CUDA cannot be used \
             again until the process restarts; `compute-sanitizer` names the kernel"
        }
        701 => "the kernel needs more registers or shared memory than the GPU has; please report it",
        702 => {
            "a kernel ran for longer than a GPU with a display allows; restart, and work in smaller batches"
        }
        _ => "check that `nvidia-smi` works, and look the code up in CUDA's driver API",
    }
}
