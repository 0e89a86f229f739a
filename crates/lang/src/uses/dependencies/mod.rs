//! Whether the runtime or a dependency provides each import of a handler.

mod names;

use rustc_hash::FxHashSet;
use skillquay_model::text::lists;
use skillquay_model::{Finding, Handler, Import, Language};

/// Reports, once for each package, the imports that none of `dependencies` provides.
pub fn missing_dependencies(handler: &Handler, imports: &[Import], dependencies: &[String]) -> Vec<Finding> {
    let missing = match handler.language {
        Language::Python => missing_distribution,
        Language::JavaScript | Language::TypeScript => missing_package,
        Language::Rust | Language::Shell => return Vec::new(),
    };
    let mut reported = FxHashSet::default();
    let finding = |import: &Import| {
        let (module, package) =
            missing(&import.module, dependencies).filter(|(it, _)| reported.insert(it.to_string()))?;
        let help = match module.starts_with(['#', '~']) || module.starts_with("@/") {
            true => "import the file by a relative path; aliases are not resolved once deployed".to_owned(),
            false => format!(
                "add `{package}` to `dependencies`, or list the folder that holds it under `shared` in deploy.yaml"
            ),
        };
        let message = format!("no dependency provides the import of `{module}`");
        Some(Finding::new("import-unprovided", import.place.clone(), message).help(help))
    };
    imports.iter().filter_map(finding).collect()
}

/// The top-level module and the distribution that usually holds it, unless it is provided.
fn missing_distribution<'a>(import: &'a str, dependencies: &[String]) -> Option<(&'a str, &'a str)> {
    let module = import.split('.').next()?;
    if is_standard_python(module) {
        return None;
    }
    let fold = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    let wanted = fold(module);
    let provides = |requirement: &String| {
        let end = requirement.trim().find(|char: char| !char.is_alphanumeric() && !"-_.".contains(char));
        let name = fold(&requirement.trim()[..end.unwrap_or(requirement.trim().len())]);
        let is_listed = |(known, modules): &(&str, &str)| *known == name && lists(modules, module);
        // `python-dateutil`, `pyyaml`, `google-cloud-storage` and `psycopg2-binary` all hold their module's name.
        let bare = name.trim_start_matches("python-");
        [&*name, bare, bare.trim_start_matches("py")].iter().any(|name| {
            name.strip_prefix(&wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
                || name.replace('-', "") == wanted.replace('-', "")
        }) || names::MODULES.iter().chain(names::BROUGHT_ALONG).any(is_listed)
    };
    let usual = names::MODULES.iter().find(|(_, modules)| lists(modules, module));
    (!dependencies.iter().any(provides)).then_some((module, usual.map_or(module, |(name, _)| name)))
}

fn is_standard_python(module: &str) -> bool {
    // Most handlers import nothing else, and the list is long.
    matches!(module, "typing" | "__future__") || lists(names::PYTHON, module)
}

/// The package, twice, unless it is provided.
fn missing_package<'a>(import: &'a str, dependencies: &[String]) -> Option<(&'a str, &'a str)> {
    let length = import
        .match_indices('/')
        .nth(usize::from(import.starts_with('@')))
        .map_or(import.len(), |(at, _)| at);
    let package = &import[..length];
    let provides = |dependency: &String| {
        dependency.trim().strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
    };
    let is_built_in =
        package.starts_with("node:") || package.starts_with("data:") || lists(names::NODE, package);
    (!is_built_in && !dependencies.iter().any(provides)).then_some((package, package))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_provides_modules_of_other_names() {
        for (import, requirement) in [
            ("yaml.safe_load", "PyYAML>=6"),
            ("bs4", "beautifulsoup4"),
            ("dateutil.parser", "python-dateutil==2.9"),
            ("google.cloud.storage", "google-cloud-storage"),
            ("typing_extensions", "pydantic[email] >= 2"),
            ("slack_sdk", "slack-sdk; python_version > '3'"),
            ("tomllib", ""),
        ] {
            assert_eq!(missing_distribution(import, &[requirement.to_owned()]), None, "{import}");
        }
        assert_eq!(missing_distribution("PIL.Image", &["pillar".to_owned()]), Some(("PIL", "pillow")));
        assert_eq!(missing_distribution("httpx", &["http".to_owned()]), Some(("httpx", "httpx")));
    }

    #[test]
    fn a_package_provides_its_subpaths() {
        let dependencies = ["zod@^4".to_owned(), "@scope/kit".to_owned()];
        for import in ["zod/v4", "@scope/kit/a/b", "fs/promises", "node:test"] {
            assert_eq!(missing_package(import, &dependencies), None, "{import}");
        }
        assert_eq!(missing_package("zo", &dependencies), Some(("zo", "zo")));
        assert_eq!(missing_package("@scope/other/a", &dependencies), Some(("@scope/other", "@scope/other")));
    }
}
