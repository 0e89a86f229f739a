//! `skillquay keys`.

use anyhow::Result;
use serde_json::json;
use skillquay_router::keys::{self, Grant, Key};

use super::serve::StoreArgs;
use crate::context::{Context, Format, Status, print, print_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    store: StoreArgs,
    /// The form of the output
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key and print it, once
    #[command(alias = "add")]
    Create {
        /// Who will hold it; logs and skills see this name
        name: String,
        /// Allow this skill, or with `finance_*` all that start so [default: all, unless --tag is given]
        #[arg(long = "skill", value_name = "NAME", value_delimiter = ',')]
        skills: Vec<String>,
        /// Allow the skills that have this tag
        #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
        /// Grant a permission that a skill's scope asks for, such as `location:read`
        #[arg(long = "permission", value_name = "PERMISSION", value_delimiter = ',')]
        permissions: Vec<String>,
    },
    /// List the keys and what each allows
    List,
    /// Withdraw a key; running routers refuse it within a second
    #[command(alias = "remove")]
    Revoke {
        /// The key's name
        name: String,
    },
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let (text, json) = skillquay_router::block_on(async {
        let store = args.store.choice().open(&context.root).await?;
        Ok(match args.action {
            Action::Create { name, skills, tags, permissions } => {
                let key = keys::create(&store, &name, Grant { skills, tags, permissions }).await?;
                eprintln!("Made the key `{name}`. Only its hash is stored, so keep it now.");
                (format!("{key}\n"), json!({"name": name, "key": key}))
            }
            Action::List => {
                let keys = keys::list(&store).await?;
                if keys.is_empty() {
                    eprintln!("There are no keys; `skillquay keys create NAME` makes one.");
                }
                (keys.iter().map(line).collect(), json!({ "keys": keys }))
            }
            Action::Revoke { name } => {
                keys::revoke(&store, &name).await?;
                (format!("Revoked the key `{name}`\n"), json!({ "revoked": name }))
            }
        })
    })?;
    match args.format {
        Format::Text => print(&text),
        Format::Json => print_json(&json)?,
    }
    Ok(Status::Fine)
}

fn line(Key { name, grant }: &Key) -> String {
    let all = ["all".to_owned()];
    let skills = if grant.skills.is_empty() && grant.tags.is_empty() { &all[..] } else { &grant.skills };
    let lists = [("skills", skills), ("tags", &grant.tags), ("permissions", &grant.permissions)];
    let parts = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(what, list)| format!("{what}: {}", list.join(", ")));
    format!("{name:<20} {}\n", Vec::from_iter(parts).join("; "))
}
