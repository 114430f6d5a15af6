//! A real GPU.

use std::ffi::{CString, c_int};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use morok_core::gpu::split_parameters;
use morok_core::sequence::Shape;

use super::library::{Doing, Handle};
use super::nvrtc::{Nvrtc, Use};
use super::stream::{Place, Stream};
use super::{Address, Code, Driver, Module, Properties};
use crate::Error;
use crate::cuda::lock;
#[cfg(feature = "cudarc")]
use crate::cuda::wrap::Owner;

pub(in crate::cuda) struct Nvidia {
    stream: Arc<Stream>,
    capability: u32,
}

impl Nvidia {
    /// The default stream of the GPU with this number.
    pub(in crate::cuda) fn of_gpu(ordinal: usize) -> Result<(Self, Properties), Error> {
        let place = Place::of_gpu(ordinal)?;
        // SAFETY: the context is never released.
        let opened = unsafe {
            Stream::new(
                place,
                #[cfg(feature = "cudarc")]
                Owner::of_gpu(ordinal)?,
            )
        };
        opened.map(Self::new)
    }

    /// A stream of cudarc's.
    #[cfg(feature = "cudarc")]
    pub(in crate::cuda) fn of_owner(owner: Owner) -> Result<(Self, Properties), Error> {
        // SAFETY: the owner keeps its place open.
        unsafe { Stream::new(owner.place(), owner) }.map(Self::new)
    }

    fn new((stream, properties): (Stream, Properties)) -> (Self, Properties) {
        (Self { stream: Arc::new(stream), capability: properties.capability }, properties)
    }

    fn nvrtc(&self) -> Result<&'static Nvrtc, Error> {
        Nvrtc::get(Use { driver: self.stream.api.version / 1000, capability: self.capability })
    }
}

impl Driver for Nvidia {
    fn allocate(&self, bytes: usize) -> Result<Option<Address>, Error> {
        self.stream.allocate(bytes)
    }

    unsafe fn free(&self, address: Address) {
        // SAFETY: passed on to the caller.
        unsafe { self.stream.free(address) }
    }

    unsafe fn upload(&self, from: &[u8], to: Address) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { self.stream.upload(from, to) }.doing("uploading")
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: the copy is over when this returns, and the caller vouches for both sides.
        let copy = self.stream.within(|api, stream| unsafe { api.download(to, from, bytes, stream) });
        copy.and_then(|()| self.stream.wait()).doing("downloading")
    }

    unsafe fn fill(&self, to: Address, value: u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        self.stream
            .within(|api, stream| unsafe { api.fill(to, value, bytes, stream) })
            .doing("filling memory")
    }

    fn load(&self, code: &Code<'_>) -> Result<Box<dyn Module>, Error> {
        const MOST_DYNAMIC_SHARED_BYTES: c_int = 8;
        let (api, doing, capability) = (self.stream.api, "loading kernels", self.capability);
        let (image, mut handle) = (self.nvrtc()?.compile(code.source, capability)?, Handle::NULL);
        // SAFETY: the image is a whole cubin, or PTX that ends in NUL.
        self.stream.within(|api, _| unsafe { api.load_module(&mut handle, image.as_ptr()) }).doing(doing)?;
        let mut module = Loaded { stream: Arc::clone(&self.stream), handle, entries: vec![] };
        for launch in &code.sequence.launches {
            let (name, mut function) = (CString::new(&*launch.name).unwrap_or_default(), Handle::NULL);
            // SAFETY: the module is loaded, and the function is one of its own.
            unsafe {
                api.module_function(&mut function, handle, name.as_ptr()).doing(doing)?;
                // A kernel gets more than 48 KiB of shared memory only if it asks.
                let bytes = launch.shape.shared_bytes as c_int;
                if bytes > 48 << 10 {
                    api.set_function_attribute(function, MOST_DYNAMIC_SHARED_BYTES, bytes).doing(doing)?;
                }
            }
            let table = match split_parameters(&launch.parameters).1.len() * size_of::<u64>() {
                0 => None,
                bytes => Some(self.allocate(bytes)?.ok_or(Error::CudaOutOfMemory { kernel: None, bytes })?),
            };
            module.entries.push(Entry {
                function,
                parameters: launch.parameters.len(),
                table: table.map(Mutex::new),
            });
        }
        Ok(Box::new(module))
    }

    fn has_group_products(&self) -> bool {
        self.nvrtc().is_ok_and(Nvrtc::has_group_products)
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.stream.wait().doing("waiting for the GPU")
    }

    fn place(&self) -> Option<Place> {
        Some(self.stream.place)
    }

    #[cfg(feature = "cudarc")]
    fn owner(&self) -> Option<&Owner> {
        Some(&self.stream.owner)
    }
}

struct Loaded {
    stream: Arc<Stream>,
    handle: Handle,
    entries: Vec<Entry>,
}

struct Entry {
    function: Handle,
    /// How many of its arguments are not those of matrices.
    parameters: usize,
    /// Memory for the arguments that a launch has no room for. It is locked from their upload to the launch.
    table: Option<Mutex<Address>>,
}

impl Module for Loaded {
    unsafe fn launch(&self, entry: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Error> {
        let (Entry { function, parameters, table }, doing) = (&self.entries[entry], "launching a kernel");
        let (arguments, matrices) = arguments.split_at_mut(*parameters);
        let maps = self
            .stream
            .within(|api, _| matrices.as_chunks().0.iter().map(|&words| api.tensor_map(words)).collect());
        let mut maps: Vec<_> = maps.doing("describing a matrix")?;
        let (direct, mut table) = (split_parameters(arguments).0.len(), table.as_ref().map(lock));
        let (direct, rest) = arguments.split_at_mut(direct);
        if let Some(table) = &table {
            let bytes: Vec<u8> = rest.iter().flat_map(|word| word.to_le_bytes()).collect();
            // SAFETY: the table has a word for each of these, and earlier launches run before the copy.
            unsafe { self.stream.upload(&bytes, **table) }.doing(doing)?;
        }
        let mut places: Vec<_> =
            direct.iter_mut().chain(table.as_deref_mut()).map(std::ptr::from_mut).collect();
        places.extend(maps.iter_mut().map(|map| std::ptr::from_mut(map).cast::<u64>()));
        let Shape { blocks, threads, shared_bytes } = shape;
        // SAFETY: the driver copies the arguments before it returns, and the caller vouches for them.
        let launched = self.stream.within(|api, stream| unsafe {
            api.launch(
                *function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared_bytes,
                stream,
                places.as_mut_ptr(),
                null_mut(),
            )
        });
        launched.doing(doing)
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: nothing else has the tables or the module, and after the wait none of its kernels is queued.
        unsafe {
            for table in self.entries.iter().filter_map(|entry| entry.table.as_ref()) {
                self.stream.free(*lock(table));
            }
            let _ = self.stream.wait().and_then(|()| self.stream.api.unload_module(self.handle));
        }
    }
}
