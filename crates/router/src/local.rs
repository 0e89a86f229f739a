//! Calls a skill of the work tree as a router would, less the keys, limits and confirmations.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::Value;
use skillquay_model::{Skill, version};
use skillquay_registry::{Bundle, Entry};
use skillquay_runner::CallContext;

use crate::control::lock;
use crate::engine::{Engine, new_trace_id};
use crate::executable::{Executable, Origin};
use crate::{CallError, ErrorCode, Options};

pub struct Local {
    engine: Engine,
    /// By folder, so that the calls of one skill share its workers.
    skills: Mutex<HashMap<String, Arc<Executable>>>,
    /// What a `timezone_aware` skill gets; by default UTC.
    pub time_zone: Option<String>,
}

impl Local {
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self { engine: Engine::new(&options, None, true)?, skills: Mutex::default(), time_zone: None })
    }

    /// Checks an input and runs nothing.
    pub fn validate(&self, skill: &Skill, input: &Value) -> Result<(), CallError> {
        let executable = self.executable(skill);
        if !skill.spec.is_callable() {
            executable.require_code()?;
        }
        executable.accept(input.to_string().into()).map(drop)
    }

    pub async fn call(&self, skill: &Skill, input: &Value) -> Result<Value, CallError> {
        let skill = self.executable(skill);
        skill.require_code()?;
        let input = skill.accept(input.to_string().into())?;
        let context =
            CallContext { trace_id: &new_trace_id(), time_zone: self.time_zone.as_deref(), caller: "local" };
        let output = self.engine.run(&skill, &input, context).await?;
        serde_json::from_slice(&output)
            .map_err(|error| CallError::new(ErrorCode::InvalidOutput, error.to_string()))
    }

    /// Ends every worker.
    pub async fn shutdown(&self) {
        self.engine.runner.shutdown().await;
    }

    fn executable(&self, skill: &Skill) -> Arc<Executable> {
        let new = || {
            let (version, digest) = (skill.version.clone().unwrap_or(version::FIRST), skill.digest());
            let entry = Entry::new(skill.spec.clone(), version, digest.clone(), digest);
            Arc::new(Executable::new(Arc::new(entry), Origin::WorkTree(Bundle::of_skill(skill))))
        };
        lock(&self.skills).entry(skill.path.clone()).or_insert_with(new).clone()
    }
}
