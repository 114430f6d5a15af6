//! A stream of NVIDIA's driver, and its memory and copies.

use std::ffi::{CStr, c_int};
use std::sync::Mutex;

use super::library::{Api, Doing, Handle, Refusal};
use super::{Address, Properties};
use crate::Error;
use crate::cuda::{failure, lock};

/// The most bytes that are kept for uploads that may be under way. An upload that would exceed it waits.
const MOST_STAGED_BYTES: usize = 1 << 20;

/// Which stream of which GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cuda) struct Place {
    pub(in crate::cuda) ordinal: usize,
    pub(in crate::cuda) context: Handle,
    pub(in crate::cuda) stream: Handle,
}

impl Place {
    /// The default stream in the primary context of the GPU with this number, which then stays open.
    pub(in crate::cuda) fn of_gpu(ordinal: usize) -> Result<Self, Error> {
        let (api, mut count, mut device, mut context) = (Api::get()?, 0, 0, Handle::NULL);
        // SAFETY: the driver only writes the values that it is given the places of.
        unsafe {
            api.start(0).and_then(|()| api.device_count(&mut count)).doing("starting CUDA")?;
            if ordinal >= count as usize {
                return Err(failure(format_args!(
                    "there is no GPU {ordinal}: the driver sees {count}, numbered from 0; check `nvidia-smi` and \
                     CUDA_VISIBLE_DEVICES"
                )));
            }
            api.device(&mut device, ordinal as c_int)
                .and_then(|()| api.retain_primary_context(&mut context, device))
                .doing("opening the GPU")?;
        }
        Ok(Self { ordinal, context, stream: Handle::NULL })
    }
}

pub(super) struct Stream {
    pub(super) api: &'static Api,
    pub(super) place: Place,
    /// Whether memory is allocated and freed in the stream. cudarc decides in the same way, and so can free ours.
    allocates_in_order: bool,
    staged: Mutex<Staged>,
    /// Keeps the stream and its context, if they are cudarc's.
    #[cfg(feature = "cudarc")]
    pub(super) owner: crate::cuda::wrap::Owner,
}

/// The sources of the uploads since the last wait. The driver may read one at any time until then.
#[derive(Default)]
struct Staged {
    sources: Vec<Box<[u8]>>,
    bytes: usize,
}

impl Stream {
    /// # Safety
    /// The place must stay open while this lasts.
    pub(super) unsafe fn new(
        place: Place,
        #[cfg(feature = "cudarc")] owner: crate::cuda::wrap::Owner,
    ) -> Result<(Self, Properties), Error> {
        const MAJOR: c_int = 75;
        const MINOR: c_int = 76;
        const MOST_SHARED_BYTES: c_int = 97;
        const MEMORY_POOLS: c_int = 115;
        let api = Api::get()?;
        // SAFETY: the driver only writes the values that it is given the places of, and leaves the name's last NUL.
        let read = || unsafe {
            let (mut device, mut name, mut memory_bytes) = (0, [0; 256], 0);
            api.device(&mut device, place.ordinal as c_int)?;
            api.device_name(name.as_mut_ptr(), name.len() as c_int - 1, device)?;
            api.device_memory(&mut memory_bytes, device)?;
            let attribute = |attribute| {
                let mut value = 0;
                api.device_attribute(&mut value, attribute, device).map(|()| value as u32)
            };
            let properties = Properties {
                name: CStr::from_ptr(name.as_ptr().cast()).to_string_lossy().into_owned(),
                capability: attribute(MAJOR)? * 10 + attribute(MINOR)?,
                shared_bytes: attribute(MOST_SHARED_BYTES)?,
                memory_bytes,
            };
            Ok::<_, Refusal>((properties, attribute(MEMORY_POOLS)? > 0))
        };
        let (properties, allocates_in_order) = read().doing("asking what the GPU is")?;
        let stream = Self {
            api,
            place,
            allocates_in_order,
            staged: Mutex::default(),
            #[cfg(feature = "cudarc")]
            owner,
        };
        Ok((stream, properties))
    }

    /// Makes the stream's context that of this thread, and then does something in the stream.
    pub(super) fn within<T>(
        &self,
        work: impl FnOnce(&Api, Handle) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut current = Handle::NULL;
        // SAFETY: the context is open.
        unsafe {
            self.api.current_context(&mut current)?;
            if current != self.place.context {
                self.api.set_context(self.place.context)?;
            }
        }
        work(self.api, self.place.stream)
    }

    /// Waits for the queued work.
    pub(super) fn wait(&self) -> Result<(), Refusal> {
        let staged = std::mem::take(&mut *lock(&self.staged));
        // SAFETY: the stream is open.
        let outcome = self.within(|api, stream| unsafe { api.synchronize(stream) });
        if outcome.is_err() {
            // The copies are not known to be over.
            std::mem::forget(staged);
        }
        outcome
    }

    /// As [`Driver::allocate`](super::Driver::allocate).
    pub(super) fn allocate(&self, bytes: usize) -> Result<Option<Address>, Error> {
        let mut address = 0;
        // SAFETY: the memory is only handed out as an address, for use in this stream.
        let outcome = self.within(|api, stream| unsafe {
            if self.allocates_in_order {
                api.allocate_in_order(&mut address, bytes, stream)
            } else {
                api.allocate(&mut address, bytes)
            }
        });
        match outcome {
            Err(Refusal::OUT_OF_MEMORY) => Ok(None),
            outcome => outcome.map(|()| Some(address)).doing("allocating"),
        }
    }

    /// As [`Driver::free`](super::Driver::free).
    pub(super) unsafe fn free(&self, address: Address) {
        // A GPU that has failed says so again at its next use, and frees its memory with its context.
        // SAFETY: the memory is freed after the queued work, and the caller vouches for the rest.
        let _ = self.within(|api, stream| unsafe {
            if self.allocates_in_order {
                return api.free_in_order(address, stream);
            }
            self.wait().and_then(|()| api.free(address))
        });
    }

    /// As [`Driver::upload`](super::Driver::upload).
    pub(super) unsafe fn upload(&self, from: &[u8], to: Address) -> Result<(), Refusal> {
        let send = |from: &[u8]| {
            // SAFETY: the source is kept until a wait, and the caller vouches for the destination.
            self.within(|api, stream| unsafe { api.upload(to, from.as_ptr(), from.len(), stream) })
        };
        let mut staged = lock(&self.staged);
        let bytes = staged.bytes + size_of::<Box<[u8]>>() + from.len();
        if bytes > MOST_STAGED_BYTES {
            drop(staged);
            return send(from).and_then(|()| self.wait());
        }
        staged.sources.push(from.into());
        staged.bytes = bytes;
        send(&staged.sources[staged.sources.len() - 1])
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if lock(&self.staged).bytes > 0 {
            let _ = self.wait();
        }
    }
}
