//! What every command shares: the repository's root, the exit status and printing.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use skillquay_analysis::Project;
use skillquay_model::Failure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    Findings = 1,
}

impl Status {
    pub fn failing_if(failed: bool) -> Self {
        if failed { Self::Findings } else { Self::Fine }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub struct Context {
    /// The repository's root, as an absolute path.
    pub root: PathBuf,
}

impl Context {
    /// `-C DIR` is taken as it is. Otherwise the root is the nearest folder, from the current one
    /// up, that holds `.git` or our `deploy.yaml`, or else the current folder.
    pub fn new(directory: Option<PathBuf>) -> Result<Self> {
        let Some(directory) = directory else {
            let current = std::env::current_dir()?;
            let is_root =
                |folder: &&Path| folder.join(".git").exists() || skillquay_repo::holds_config(folder);
            let root = current.ancestors().find(is_root);
            return Ok(Self { root: root.unwrap_or(&current).to_owned() });
        };
        if !directory.is_dir() {
            let message = format!("`{}` is not a folder", directory.display());
            return Err(Failure::new(message, "pass the repository's folder to `-C`").into());
        }
        Ok(Self { root: directory.canonicalize()? })
    }

    /// Loads the work tree's skills. They are never freed: exiting does that far more quickly.
    pub fn project(&self) -> Result<&'static Project> {
        let project = crate::progress::during("Reading skills", || Project::work_tree(&self.root))?;
        Ok(Box::leak(Box::new(project)))
    }
}

/// Writes a result to stdout, without colours where they cannot be shown. A closed pipe is no fault.
pub fn print(text: &str) {
    let _ = anstream::stdout().lock().write_all(text.as_bytes());
}

/// Prints text that quotes the repository's files, with any secret in it masked.
pub fn print_masked(text: &str) {
    print(&skillquay_check::mask(text));
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut text = serde_json::to_vec_pretty(value)?;
    text.push(b'\n');
    let _ = std::io::stdout().lock().write_all(&text);
    Ok(())
}

pub fn print_error(message: &str, help: Option<&str>) {
    let (red, bold) = (AnsiColor::Red.on_default().bold(), Style::new().bold());
    anstream::eprintln!("{red}error{red:#}: {}", skillquay_check::mask(message));
    if let Some(help) = help {
        anstream::eprintln!("{bold}help{bold:#}: {}", skillquay_check::mask(help));
    }
}

pub fn print_warning(message: &str) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    anstream::eprintln!(
        "{yellow}warning{yellow:#}: {}",
        skillquay_check::mask(message).replace(char::is_control, " ")
    );
}
