// What each real CLI makes of a service's refusals, and what oah makes of that. The refusals are scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { loopback } from "../support/catalogues.ts";
import { manualWorld } from "../support/world.ts";
import { stages, withEngines } from "./engine_world.ts";
import { signIn } from "./subscriber.ts";

const error = (status, type, message, { fields, headers } = {}) => () =>
  Response.json({ type: "error", error: { type, message, ...fields } }, { status, headers });
const stream = (...frames) => () =>
  new Response(
    frames.map(([type, rest]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`).join(""),
    { headers: { "content-type": "text/event-stream" } },
  );
const failed = (code, message) =>
  stream(["response.failed", { response: { id: "r", error: { code, message } } }]);
const stopped = (stop_reason) =>
  stream(
    ["message_start", {
      message: {
        id: "m",
        role: "assistant",
        model: "claude-opus-5-6",
        content: [],
        usage: { input_tokens: 1 },
      },
    }],
    ["message_delta", { delta: { stop_reason }, usage: { output_tokens: 1 } }],
    ["message_stop", {}],
  );

const AGAIN = /The same request will probably fail again/;
/** Each is the service's answer, the kind of failure, oah's code, and what the user must be told. */
const ROWS = {
  claude: [
    [
      error(400, "invalid_request_error", "You're out of extra usage."),
      "billing",
      "BILLING",
      /out of extra usage/,
    ],
    [
      error(429, "rate_limit_error", "Usage credits are required for long context requests."),
      ...["model", "FAILED", /required for 1M context[^]*Name a model/],
    ],
    [
      error(429, "rate_limit_error", "Credits", { fields: { details: { error_code: "credits_required" } } }),
      ...["model", "FAILED", /usage credits/],
    ],
    [
      error(403, "permission_error", "OAuth authentication is currently not allowed for this organization."),
      ...["denied", "DENIED", /Pay or renew/],
    ],
    [error(403, "permission_error", "Your payment is past due."), "denied", "DENIED", /past due/],
    [error(403, "permission_error", "OAuth token has been revoked"), "auth", "AUTH", /Sign in/],
    [
      error(400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"),
      ...["request", "REFUSED", AGAIN],
    ],
    [stopped("model_context_window_exceeded"), "request", "REFUSED", AGAIN],
    [stopped("refusal"), "request", "REFUSED", AGAIN],
  ],
  codex: [
    [
      () =>
        Response.json({ detail: "The 'x' model is not supported when using Codex with a ChatGPT account." }, {
          status: 400,
        }),
      ...["model", "FAILED", /Name a model/],
    ],
    [
      failed("rate_limit_exceeded", "Rate limit reached. Please try again in 11.5s."),
      "limit",
      "LIMIT",
      /11.5s/,
    ],
    [
      error(429, "usage_limit_reached", "x", {
        headers: { "x-codex-rate-limit-reached-type": "workspace_owner_usage_limit_reached" },
      }),
      ...["billing", "BILLING", /Increase your spend cap/],
    ],
    [error(429, "usage_not_included", "x"), "billing", "BILLING", /upgrade to Plus/],
    [
      error(429, "usage_limit_reached", "x", { fields: { plan_type: "free" } }),
      "limit",
      "LIMIT",
      /Upgrade to Plus/,
    ],
    [
      () => new Response("<html>You have been blocked. Cloudflare</html>", { status: 403 }),
      ...["denied", "DENIED", /restricted region/],
    ],
    [failed("context_length_exceeded", "x"), "request", "REFUSED", AGAIN],
    [failed("cyber_policy", ""), "request", "REFUSED", AGAIN],
    [
      stream(["response.incomplete", {
        response: { id: "r", incomplete_details: { reason: "content_filter" } },
      }]),
      ...["request", "REFUSED", AGAIN],
    ],
  ],
};

async function worldOf(engine, config) {
  const world = signIn(withEngines(await manualWorld(), [engine]));
  world.write(".oah/config.toml", stages(engine, engine) + config);
  return world;
}

for (const [engine, rows] of Object.entries(ROWS)) {
  Deno.test(`each refusal of ${engine}'s service is classed by its cause, and its remedy is passed on`, async () => {
    const model = { claude: "claude-fable-5-2", codex: "gpt-6.2-sol" }[engine];
    await using world = await worldOf(engine, `[engines.${engine}]\nmodel = "${model}"\n`);
    await using service = loopback(null);
    const config = join(world.env.HOME, ".codex/config.toml");
    world.write(config, world.read(config).replace(world.model.url, service.url));
    world.env.ANTHROPIC_BASE_URL = service.url;
    for (const [answer, kind, code, told] of rows) {
      service.answer = ({ method }) => method === "POST" ? answer() : new Response("{}", { status: 404 });
      const result = await world.oah("call", engine, "--stage", "plan");
      const { failure } = world.callRecords().at(-1);
      assert.equal(failure.kind, kind, failure.message);
      const { stderr } = result.refused(`OAH_ENGINE_${code}`, ["FAILED", "REFUSED"].includes(code) ? 1 : 69);
      assert.match(stderr.replace(/\s+/g, " "), told);
      assert.equal(/Sign in/.test(stderr), kind === "auth", stderr);
    }
  });
}

Deno.test("a subscriber whose claude runs in bare mode is told that, and not to sign in", async () => {
  await using world = await worldOf("claude", '[engines.claude]\ncommand = ["claude", "--bare"]\n');
  const call = async () =>
    (await world.oah("call", "claude", "--stage", "plan")).refused("OAH_ENGINE_AUTH", 69).stderr;
  const bare = await call();
  assert.match(bare, /bare mode, which reads no subscription login/);
  assert.doesNotMatch(bare, /Sign in/);

  world.write(".oah/config.toml", stages("claude", "claude"));
  Deno.removeSync(join(world.env.HOME, ".claude/.credentials.json"));
  assert.match(await call(), /Not logged in[^]*Sign in/);
});
