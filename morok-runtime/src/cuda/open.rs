//! The devices of this process.
//!
//! A stream has one [`Shared`], which holds its compiled kernels, and a GPU has one pool, whatever its streams.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::device::{Counts, Shared};
use super::driver::nvidia::Nvidia;
use super::driver::{Driver, Properties};
use super::memory::Pool;
use super::variant::Functions;
use super::{Device, lock};
use crate::Error;
use crate::fork::{self, Lock};

/// Each with the generation of the process that opened it, since a device does not survive a fork.
static ALL: Lock<Vec<(usize, Weak<Shared>)>> = Lock::new(Vec::new());

/// Every device that is open.
pub(super) fn all() -> Vec<Arc<Shared>> {
    let all = ALL.lock();
    let own = all.iter().filter(|(generation, _)| *generation == fork::generation());
    own.filter_map(|(_, shared)| shared.upgrade()).collect()
}

/// A new device, which shares the pool of any others on its GPU.
pub(super) fn new(driver: impl Driver + 'static, properties: Properties) -> Result<Arc<Shared>, Error> {
    static POOLS: Mutex<BTreeMap<usize, Arc<Mutex<Pool>>>> = Mutex::new(BTreeMap::new());
    let pool = driver.place().map(|place| Arc::clone(lock(&POOLS).entry(place.ordinal).or_default()));
    let shared = Arc::new(Shared {
        functions: Functions::new(&properties)?,
        pool: pool.unwrap_or_default(),
        properties,
        counts: Counts::default(),
        driver: Box::new(driver),
        lease: Mutex::default(),
    });
    let mut all = ALL.lock();
    all.retain(|(_, shared)| shared.strong_count() > 0);
    all.push((fork::generation(), Arc::downgrade(&shared)));
    Ok(shared)
}

/// The device of a GPU's default stream, which stays open.
pub(super) fn numbered(ordinal: usize) -> Result<Device, Error> {
    static NUMBERED: Mutex<BTreeMap<usize, Device>> = Mutex::new(BTreeMap::new());
    let mut numbered = lock(&NUMBERED);
    if let Some(device) = numbered.get(&ordinal) {
        return Ok(device.clone());
    }
    let device = Device::apart(ordinal)?;
    numbered.insert(ordinal, device.clone());
    Ok(device)
}

impl Device {
    /// A new device in a GPU's default stream, with kernels and counts of its own.
    #[doc(hidden)]
    pub fn apart(ordinal: usize) -> Result<Self, Error> {
        let (driver, properties) = Nvidia::of_gpu(ordinal)?;
        new(driver, properties).map(Self::of)
    }
}

/// The device of one of cudarc's streams. The latest keep their kernels even while nothing refers to them.
#[cfg(feature = "cudarc")]
pub(super) fn owned_by(owner: super::wrap::Owner) -> Result<Device, Error> {
    const KEPT_OPEN: usize = 16;
    static LATEST: Mutex<Vec<Arc<Shared>>> = Mutex::new(Vec::new());
    let mut latest = lock(&LATEST);
    if let Some(shared) = all().into_iter().find(|shared| shared.driver.place() == Some(owner.place())) {
        return Ok(Device::of(shared));
    }
    let (driver, properties) = Nvidia::of_owner(owner)?;
    let shared = new(driver, properties)?;
    latest.truncate(KEPT_OPEN - 1);
    latest.insert(0, Arc::clone(&shared));
    Ok(Device::of(shared))
}
