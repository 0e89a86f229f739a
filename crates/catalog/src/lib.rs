//! Publishes released skills as a signed static site, installs from one, and makes the catalog's pages.

mod agent_skills;
mod fetch;
mod index;
pub mod install;
mod keys;
mod lock;
pub mod pages;
mod publish;
mod stale;

pub use fetch::Site;
pub use index::{Index, Published};
pub use keys::{PublicKey, SIGNING_KEY_VARIABLE, SigningKey};
pub use lock::Lock;
pub use publish::{Publication, publish};
