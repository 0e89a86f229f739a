//! MCP: callable skills as tools, and instruction skills through the skills extension.

mod call;
mod shortcut;
mod skills;
mod tools;
mod transport;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

pub(crate) use self::skills::ManifestCache;
pub(crate) use self::tools::Tools;
pub(crate) use self::transport::{Http, serve_stdio};
use crate::access::Caller;
use crate::aside::aside;
use crate::gateway::{Call, Gateway};
use crate::snapshot::Snapshot;

/// Some clients read only the first page, so it is long.
const PAGE_SIZE: usize = 1000;
const CURSOR_PREFIX: &str = "after:";

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
struct Server {
    gateway: Arc<Gateway>,
    /// Over stdio, the one caller. Over HTTP, each request brings its own.
    owner: Option<Arc<Caller>>,
    /// Changes when the router is told to stop.
    stopping: watch::Receiver<bool>,
}

impl Server {
    fn call_of(&self, context: &Context) -> Result<Call, ErrorData> {
        let sent = context
            .extensions
            .get::<axum::http::request::Parts>()
            .and_then(|parts| parts.extensions.get::<Call>());
        let call = sent.cloned().or_else(|| self.owner.clone().map(Call::new));
        call.ok_or_else(|| ErrorData::invalid_request("the request has no caller", None))
    }

    /// What a listing shows, and to whom.
    async fn view(&self, context: &Context) -> Result<(Arc<Snapshot>, Arc<Caller>), ErrorData> {
        Ok((self.gateway.watcher.latest().await, self.call_of(context)?.caller))
    }
}

/// One page of items that are sorted by name, and the cursor of the next. A cursor holds a name,
/// so a deploy between two pages neither repeats nor skips an item.
fn page<'a, T>(
    items: impl Iterator<Item = (&'a str, T)>,
    request: Option<PaginatedRequestParams>,
) -> Result<(Vec<T>, Option<String>), ErrorData> {
    let cursor = request.and_then(|request| request.cursor).unwrap_or_else(|| CURSOR_PREFIX.to_owned());
    let after = cursor
        .strip_prefix(CURSOR_PREFIX)
        .ok_or_else(|| ErrorData::invalid_params("the cursor is not valid", None))?;
    let mut rest = items.skip_while(|(name, _)| *name <= after);
    let (names, page): (Vec<_>, Vec<_>) = rest.by_ref().take(PAGE_SIZE).unzip();
    Ok((page, rest.next().and(names.last()).map(|last| format!("{CURSOR_PREFIX}{last}"))))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_skills();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("skillquay", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        aside(|| Tools::of(&snapshot).list(&caller, request))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        Tools::of(&self.gateway.watcher.snapshot.load()).definition(name).cloned()
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        tokio::select! {
            response = call::call(self, request, &context) => response,
            () = context.ct.cancelled() => Err(ErrorData::internal_error("the call was cancelled", None)),
        }
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        let (served, next_cursor) = page(skills::visible_to(&snapshot, &caller), request)?;
        Ok(ListResourcesResult {
            next_cursor,
            ..ListResourcesResult::with_all_items(
                served.iter().map(|served| skills::resource(served)).collect(),
            )
        })
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        Ok(skills::read(&snapshot, &caller, &request.uri).await?.into())
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        let (served, next_cursor) = page(skills::visible_to(&snapshot, &caller), request)?;
        let prompts = served.iter().map(|served| skills::prompt(served)).collect();
        Ok(ListPromptsResult { next_cursor, ..ListPromptsResult::with_all_items(prompts) })
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        Ok(skills::instructions(&snapshot, &caller, &request.name).await?.into())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        let (served, next_cursor) = page(skills::visible_to(&snapshot, &caller), request)?;
        let mut listed = Vec::new();
        for served in served {
            listed.extend(skills::manifest(&served).await?.cloned());
        }
        Ok(ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(listed) })
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let (snapshot, caller) = self.view(&context).await?;
        Ok(GetSkillResult::new(skills::get(&snapshot, &caller, &request.uri).await?))
    }

    fn accepted_subscription_filter(&self, _requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(
            SubscriptionFilter::builder()
                .tools_list_changed()
                .resources_list_changed()
                .prompts_list_changed()
                .build(),
        )
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let (mut changes, mut stopping) = (self.gateway.watcher.changes.subscribe(), self.stopping.clone());
        loop {
            tokio::select! {
                Ok(()) = changes.changed() => {}
                _ = stopping.changed() => return Ok(()),
                () = context.cancelled() => return Ok(()),
            }
            // The sink refuses what the client did not ask for.
            let _ = context.sink().notify_tool_list_changed().await;
            let _ = context.sink().notify_resource_list_changed().await;
            let _ = context.sink().notify_prompt_list_changed().await;
        }
    }

    /// Clients from before `subscriptions/listen` are told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut changes, peer) = (self.gateway.watcher.changes.subscribe(), context.peer);
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && peer.notify_tool_list_changed().await.is_ok() {
                let _ = peer.notify_resource_list_changed().await;
                let _ = peer.notify_prompt_list_changed().await;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_cover_every_item_once() {
        let names: Vec<_> = (0..2 * PAGE_SIZE).map(|index| format!("skill-{index:05}")).collect();
        let read = |cursor| {
            page(
                names.iter().map(|name| (name.as_str(), name.clone())),
                Some(PaginatedRequestParams::default().with_cursor(cursor)),
            )
        };
        let (first, cursor) = read(None).unwrap();
        let (second, end) = read(cursor).unwrap();
        assert_eq!(([first, second].concat(), end), (names.clone(), None));
        assert!(read(Some("nonsense".to_owned())).is_err());
    }
}
