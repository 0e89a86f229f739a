//! `skillquay test`.

use anyhow::Result;
use clap::builder::styling::AnsiColor;
use serde_json::json;
use skillquay_analysis::Project;
use skillquay_model::Failure;
use skillquay_model::text::count;
use skillquay_runner::cases::{self, Outcome, Verdict};

use super::run::{CallArgs, drop_broken};
use crate::context::{self, Context, Format, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The names or folders of the skills to test; by default all that have cases
    names: Vec<String>,
    #[command(flatten)]
    call: CallArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let mut project = match &args.names[..] {
        [] => Project::holding(&context.root, &cases::FILES)?,
        names => Project::picked(&context.root, names)?,
    };
    let lacking = project.skills.iter().find(|skill| cases::file(skill).is_none());
    if let Some(skill) = lacking.filter(|_| !args.names.is_empty()) {
        let help = "list them as `{name, input, output}` in `tests/cases.yaml` in its folder";
        return Err(Failure::new(format!("`{}` has no example cases", skill.spec.name), help).into());
    }
    project.skills.retain(|skill| cases::file(skill).is_some());
    let some_are_broken = drop_broken(&mut project);
    let local = args.call.local(context)?;
    let outcomes = skillquay_router::block_on(async {
        let outcomes = cases::run(&project.skills, async |skill, input| {
            let result = if skill.spec.can_execute() {
                local.call(skill, input).await.map(Some)
            } else {
                local.validate(skill, input).map(|()| None)
            };
            result.map_err(|error| skillquay_runner::CallError::new(error.code, error.message))
        })
        .await;
        local.shutdown().await;
        Ok(outcomes)
    })?;

    let [passed, failed, skipped] = [Verdict::Passed, Verdict::Failed, Verdict::Skipped]
        .map(|verdict| outcomes.iter().filter(|outcome| outcome.verdict == verdict).count());
    if args.call.format == Format::Json {
        context::print_json(
            &json!({"cases": outcomes, "passed": passed, "failed": failed, "skipped": skipped}),
        )?;
    } else if outcomes.is_empty() && !some_are_broken {
        context::print(
            "No skill has example cases. They belong in `tests/cases.yaml` in a skill's folder.\n",
        );
    } else {
        context::print_masked(&outcomes.iter().map(line).collect::<String>());
        let (cases, skills) = (count(outcomes.len(), "case"), count(project.skills.len(), "skill"));
        context::print(&format!(
            "{cases} of {skills}: {passed} passed, {failed} failed, {skipped} skipped\n"
        ));
    }
    Ok(Status::failing_if(failed > 0 || some_are_broken))
}

fn line(outcome: &Outcome) -> String {
    let Outcome { skill, name, verdict, file, line, message } = outcome;
    let (word, colour, detail) = match verdict {
        Verdict::Passed => ("ok  ", AnsiColor::Green, String::new()),
        Verdict::Skipped => {
            ("skip", AnsiColor::Yellow, " (the input is valid; there is no endpoint)".to_owned())
        }
        Verdict::Failed => (
            "FAIL",
            AnsiColor::Red,
            format!("\n     {file}:{line}: {}", message.as_deref().unwrap_or_default()),
        ),
    };
    let style = colour.on_default().bold();
    format!("{style}{word}{style:#} {skill}: {name}{detail}\n")
}
