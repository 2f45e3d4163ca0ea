//! One job of a plan.

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_results::{Cause, ProbeInfo, Subject};

use crate::trials::Trial;
use crate::trials::expressions::Expressions;

/// A trial with its probes, which are described once for all flavors.
pub(super) struct PlannedTrial {
    form: Form,
    pub(super) probes: Vec<ProbeInfo>,
}

/// The page judges expressions by itself, so a plan remembers which trials they are.
enum Form {
    Expressions(Expressions),
    Other(Box<dyn Trial>),
}

/// One trial of one flavor: the job that a runner gets, and the probes that its output answers.
#[derive(Clone, Copy)]
pub struct PlannedJob<'a> {
    /// The flavor.
    pub flavor: &'a Flavor,
    trial: &'a PlannedTrial,
}

impl Form {
    fn trial(&self) -> &dyn Trial {
        match self {
            Self::Expressions(expressions) => expressions,
            Self::Other(trial) => trial.as_ref(),
        }
    }
}

impl PlannedTrial {
    pub(super) fn expressions(trial: Expressions) -> Self {
        Self::new(Form::Expressions(trial))
    }

    pub(super) fn other(trial: Box<dyn Trial>) -> Self {
        Self::new(Form::Other(trial))
    }

    fn new(form: Form) -> Self {
        Self { probes: form.trial().probes(), form }
    }
}

impl<'a> PlannedJob<'a> {
    pub(super) fn new(flavor: &'a Flavor, trial: &'a PlannedTrial) -> Self {
        Self { flavor, trial }
    }

    /// What its cells are about.
    pub fn subject(&self) -> Subject {
        Subject::flavor(&self.flavor.name)
    }

    /// The probes that it answers. Each gets one cell on each runner.
    pub fn probes(&self) -> &'a [ProbeInfo] {
        &self.trial.probes
    }

    /// Writes the kernel and packs its inputs, or says why the trial does not cover the flavor.
    pub fn build(&self) -> Result<Job, (Cause, String)> {
        let job = self.trial().job(self.flavor);
        job.map_err(|why| (Cause::NotCovered, format!("not covered: {why}")))
    }

    pub(crate) fn trial(&self) -> &'a dyn Trial {
        self.trial.form.trial()
    }

    /// The trial, if its probes are expressions.
    pub(crate) fn expressions(&self) -> Option<&'a Expressions> {
        match &self.trial.form {
            Form::Expressions(expressions) => Some(expressions),
            Form::Other(_) => None,
        }
    }
}
