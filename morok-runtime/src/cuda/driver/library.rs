//! The functions of NVIDIA's driver, which is loaded when a GPU is first asked for.
//!
//! cudarc has them too, but it builds only where there is no `nvcc` or one of a version that it knows.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null;
use std::sync::OnceLock;

use libloading::Library;
use morok_core::gpu::MATRIX_WORDS;

use super::{Address, describe, function};
use crate::Error;
use crate::cuda::failure;

/// The first version of CUDA whose driver has every function that is used here, and runs NVRTC 11.2's code.
const OLDEST_DRIVER: c_int = 11_020;

/// A context, stream, module or function.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::cuda) struct Handle(pub(in crate::cuda) *mut c_void);

// SAFETY: only the driver follows the pointer, from any thread that has made its context current.
unsafe impl Send for Handle {}
// SAFETY: as above, and the driver takes its own locks.
unsafe impl Sync for Handle {}

impl Handle {
    /// As a stream, this is the default one.
    pub(super) const NULL: Self = Self(std::ptr::null_mut());
}

/// The number of a failure in `cuda.h`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cuda) struct Refusal(pub(in crate::cuda) c_uint);

impl Refusal {
    pub(super) const OUT_OF_MEMORY: Self = Self(2);
    const NOT_SUPPORTED: Self = Self(801);
}

/// What a kernel's bulk copies know of a matrix.
#[repr(C, align(64))]
pub(super) struct TensorMap([u64; 16]);

/// The map, its type of element, its rank, its address, its sizes, its strides in bytes but for the first, the sizes of a
/// copy, the steps of a copy, and its kinds of interleaving, swizzle, prefetch and fill.
type Encode = unsafe extern "C" fn(
    *mut TensorMap,
    c_uint,
    c_uint,
    Address,
    *const u64,
    *const u64,
    *const u32,
    *const u32,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
) -> c_uint;

macro_rules! functions {
    ($($name:ident = $symbol:literal ($($parameter:ident: $type:ty),*);)*) => {
        /// The driver, once it has started.
        pub(super) struct Api {
            /// Its version of CUDA, as `13_000` for 13.0.
            pub(super) version: c_int,
            /// Drivers have it from CUDA 12 on.
            encode: Option<Encode>,
            $($name: unsafe extern "C" fn($($type),*) -> c_uint,)*
        }

        impl Api {
            /// # Safety
            /// The library must be the driver, and stay loaded.
            unsafe fn of(library: &Library, version: c_int) -> Result<Self, String> {
                // SAFETY: these are the functions' types in `cuda.h`.
                unsafe { Ok(Self { version, encode: function(library, "cuTensorMapEncodeTiled").ok(), $($name: function(library, $symbol)?,)* }) }
            }

            $(
                #[allow(clippy::too_many_arguments, reason = "they are the driver's")]
                pub(super) unsafe fn $name(&self, $($parameter: $type),*) -> Result<(), Refusal> {
                    // SAFETY: the caller follows NVIDIA's manual.
                    match unsafe { (self.$name)($($parameter),*) } {
                        0 => Ok(()),
                        code => Err(Refusal(code)),
                    }
                }
            )*
        }
    };
}

functions! {
    start = "cuInit"(flags: c_uint);
    error_name = "cuGetErrorName"(code: c_uint, name: *mut *const c_char);
    device_count = "cuDeviceGetCount"(count: *mut c_int);
    device = "cuDeviceGet"(device: *mut c_int, ordinal: c_int);
    device_name = "cuDeviceGetName"(name: *mut u8, room: c_int, device: c_int);
    device_memory = "cuDeviceTotalMem_v2"(bytes: *mut usize, device: c_int);
    device_attribute = "cuDeviceGetAttribute"(value: *mut c_int, attribute: c_int, device: c_int);
    retain_primary_context = "cuDevicePrimaryCtxRetain"(context: *mut Handle, device: c_int);
    current_context = "cuCtxGetCurrent"(context: *mut Handle);
    set_context = "cuCtxSetCurrent"(context: Handle);
    synchronize = "cuStreamSynchronize"(stream: Handle);
    allocate = "cuMemAlloc_v2"(address: *mut Address, bytes: usize);
    allocate_in_order = "cuMemAllocAsync"(address: *mut Address, bytes: usize, stream: Handle);
    free = "cuMemFree_v2"(address: Address);
    free_in_order = "cuMemFreeAsync"(address: Address, stream: Handle);
    upload = "cuMemcpyHtoDAsync_v2"(to: Address, from: *const u8, bytes: usize, stream: Handle);
    download = "cuMemcpyDtoHAsync_v2"(to: *mut u8, from: Address, bytes: usize, stream: Handle);
    fill = "cuMemsetD8Async"(to: Address, value: u8, bytes: usize, stream: Handle);
    load_module = "cuModuleLoadData"(module: *mut Handle, image: *const u8);
    unload_module = "cuModuleUnload"(module: Handle);
    module_function = "cuModuleGetFunction"(function: *mut Handle, module: Handle, name: *const c_char);
    set_function_attribute = "cuFuncSetAttribute"(function: Handle, attribute: c_int, value: c_int);
    launch = "cuLaunchKernel"(
        function: Handle, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint, block_y: c_uint,
        block_z: c_uint, shared_bytes: c_uint, stream: Handle, arguments: *mut *mut u64, extra: *mut *mut c_void
    );
}

impl Api {
    /// The driver, which is looked for once.
    pub(super) fn get() -> Result<&'static Self, Error> {
        static API: OnceLock<Result<Api, Error>> = OnceLock::new();
        API.get_or_init(Self::load).as_ref().map_err(Error::clone)
    }

    /// The map of a matrix of half floats, for copies of swizzled squares. Its third axis moves the whole matrix along the
    /// buffer, 16 bytes at a time.
    pub(super) fn tensor_map(
        &self,
        [address, length, lines, pitch]: [u64; MATRIX_WORDS],
    ) -> Result<TensorMap, Refusal> {
        const SIXTEEN_BITS: c_uint = 1;
        const SWIZZLE_128: c_uint = 3;
        const PREFETCH_128: c_uint = 2;
        let (encode, mut map) = (self.encode.ok_or(Refusal::NOT_SUPPORTED)?, TensorMap([0; 16]));
        // No axis may be empty, but nothing is copied from a matrix that is.
        let (sizes, strides) = ([length.max(1), lines.max(1), 1 << 31], [2 * pitch, 16]);
        let (square, steps) = ([64, 64, 1], [1; 3]);
        // SAFETY: the arrays have the lengths that a rank of 3 asks for, and the address is not followed.
        let code = unsafe {
            let (square, steps) = (square.as_ptr(), steps.as_ptr());
            encode(
                &mut map,
                SIXTEEN_BITS,
                3,
                address,
                sizes.as_ptr(),
                strides.as_ptr(),
                square,
                steps,
                0,
                SWIZZLE_128,
                PREFETCH_128,
                0,
            )
        };
        if code == 0 { Ok(map) } else { Err(Refusal(code)) }
    }

    fn load() -> Result<Self, Error> {
        let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
        // SAFETY: the library is NVIDIA's, which may be loaded at any time.
        let library = unsafe { Library::new(name) }.map_err(|error| {
            failure(format_args!(
                "no NVIDIA driver was found ({}); install one, and in a container, pass the GPU in",
                describe(&error)
            ))
        })?;
        // The driver is not made to be unloaded.
        let (library, mut version) = (std::mem::ManuallyDrop::new(library), 0);
        // SAFETY: this is the function's type in `cuda.h`, and it may be called before `cuInit`.
        unsafe {
            type Version = unsafe extern "C" fn(*mut c_int) -> c_uint;
            if let Ok(get) = function::<Version>(&library, "cuDriverGetVersion") {
                get(&mut version);
            }
        }
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(failure(format_args!(
                "the NVIDIA driver is for CUDA {major}.{minor}, and Morok needs 11.2 or later; update it"
            )));
        }
        // SAFETY: the library is the driver, and is never dropped.
        unsafe { Self::of(&library, version) }.map_err(|why| {
            failure(format_args!("`{name}` is not a whole NVIDIA driver: {why}; reinstall it"))
        })
    }
}

/// Turns the driver's failures into errors that say what to do.
pub(in crate::cuda) trait Doing<T> {
    fn doing(self, what: &str) -> Result<T, Error>;
}

impl<T, E: Into<Refusal>> Doing<T> for Result<T, E> {
    fn doing(self, what: &str) -> Result<T, Error> {
        self.map_err(|refusal| {
            let (Refusal(code), mut name) = (refusal.into(), null());
            // SAFETY: if the driver knows the code, it gives a static string.
            let name = unsafe {
                let is_known = Api::get().is_ok_and(|api| api.error_name(code, &mut name).is_ok());
                if is_known { CStr::from_ptr(name).to_string_lossy() } else { format!("code {code}").into() }
            };
            failure(format_args!("{what} failed with {name}; {}", advice(code)))
        })
    }
}

fn advice(code: c_uint) -> &'static str {
    match code {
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
