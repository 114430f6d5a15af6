//! The host and its modules on an architecture that the JIT lacks, where Cranelift is not built. None can exist.

use std::convert::Infallible;

use morok_core::Kernel;
use morok_core::{Program, Target};

use super::{Failure, NO_GENERATOR};
use crate::launch::ForeignTask;
use crate::settings::Settings;

pub(crate) struct Host {
    pub(super) target: Target,
    pub(super) finished: Target,
    pub(super) settings: &'static Settings,
    never: Infallible,
}

impl Host {
    pub(crate) fn detect(_: &'static Settings, _: bool) -> Result<&'static Self, Failure> {
        Err(Failure::Refused(NO_GENERATOR.into()))
    }

    pub(crate) fn get(settings: &'static Settings, wants_emitter: bool) -> Result<&'static Self, Failure> {
        Self::detect(settings, wants_emitter)
    }
}

pub(crate) struct Module(Infallible);

impl Module {
    pub(super) fn new(host: &Host) -> Self {
        match host.never {}
    }

    pub(super) fn source(host: &Host, _: &Program, _: &Kernel) -> String {
        match host.never {}
    }

    pub(super) fn add(
        &mut self,
        _: &Host,
        _: &Program,
        _: &Kernel,
        _: Option<&mut String>,
    ) -> Result<u32, Failure> {
        match self.0 {}
    }

    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        match self.0 {}
    }

    pub(super) fn task(&mut self, _: u32) -> ForeignTask {
        match self.0 {}
    }

    pub(super) fn bytes(&self) -> usize {
        match self.0 {}
    }
}
