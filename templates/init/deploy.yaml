# Skillquay's settings. Every key is optional.
policy:
  forbid: [process, eval, native] # what handlers may not do
codegen:
  typescript: {out: sdk/typescript} # also: python, rust, openapi, openai, anthropic
environments:
  production:
    retire: [] # the skills that may leave production
    # With no router, production is a registry under .skillquay/ on the machine that ships.
    # router: ${ROUTER_URL}
    # token: ${ROUTER_TOKEN}
    # slack: ${SLACK_WEBHOOK_URL}
    # versions: ">=1.0.0" # keeps 0.x releases out
