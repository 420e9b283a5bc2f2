import { parse } from "jsonc-parser";
import * as v from "valibot";
import type { Config } from "../platform/config.ts";
import type { Context, Env } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { accountSchema, isMetered } from "../routing/plans.ts";
import { askEngine } from "./ask.ts";
import { codexConfig } from "./codex_settings.ts";
import { type Engine, enginesOf } from "./engine.ts";

/** An engine that finds one of these bills that key or cloud account, not the plan that the user signed in with. */
export const BILLING_VARIABLES: Record<string, string[]> = {
  claude: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"],
  codex: ["CODEX_API_KEY", "OPENAI_API_KEY"],
};

/** Names only. A command engine may be any AI CLI, so it counts as reading all of them. */
export function inheritedBillingVariables(config: Config, env: Env): string[] {
  const all = Object.values(BILLING_VARIABLES).flat();
  const read = enginesOf(config).flatMap((engine) =>
    Object.hasOwn(BILLING_VARIABLES, engine) ? BILLING_VARIABLES[engine]! : all
  );
  return all.filter((name) => read.includes(name) && env[name]);
}

/** How an engine's calls are paid for: by a plan, or by use. Null where oah cannot tell. */
export type Billing = "plan" | "use" | null;

/** Arguments that can send a CLI to another account than the one that its status shows. */
const OTHER_ACCOUNT = /provider|^--(oss|profile|settings|bare)\b|^-p$/;
/** Neither CLI's status looks at these parts of its settings. */
const OTHER_PAYER = new RegExp(
  [...BILLING_VARIABLES.claude!, "CLAUDE_CODE_USE_", /^[ \t]*model_provider\s*=\s*["'](?!openai["'])/.source]
    .join("|"),
  "m",
);

/** From what `claude auth status` prints. */
function claudeBilling(status: string, env: Env): Billing {
  const said = parse(status) ?? {};
  const account = v.parse(accountSchema, said);
  if (isMetered(account)) return "use";
  // Any bearer token shows as `oauth_token`, and only this variable's comes from a plan.
  const hasPlan = account.subscriptionType ||
    (said.authMethod === "oauth_token" && env.CLAUDE_CODE_OAUTH_TOKEN);
  return hasPlan && (account.apiKeySource ?? "none") === "none" ? "plan" : null;
}

/** From what `codex login status` prints, which takes no notice of a key in a variable. */
function codexBilling(status: string, env: Env): Billing {
  if (env.CODEX_API_KEY) return "use";
  if (/^Logged in using ChatGPT/m.test(status)) return "plan";
  return /^(API key configured|Logged in using (an API key|Amazon Bedrock))/m.test(status) ? "use" : null;
}

/** Asks the CLI each time, since a sign-in changes without a trace. Any doubt about a plan gives null. */
export async function billingOf(
  context: Context,
  { name, argv }: Pick<Engine, "name" | "argv">,
): Promise<Billing> {
  const { env, cwd } = context;
  if (!Object.hasOwn(BILLING_VARIABLES, name) || argv.slice(1).some((arg) => OTHER_ACCOUNT.test(arg))) {
    return null;
  }
  const isClaude = name === "claude";
  const { ok, stdout, stderr } = await askEngine(context, { argv })([isClaude ? "auth" : "login", "status"]);
  const billing = isClaude
    ? claudeBilling(ok ? stdout : "", env)
    : codexBilling(ok ? `${stdout}\n${stderr}` : "", env);
  if (billing !== "plan") return billing;
  const { value: settings } = await checked(() =>
    isClaude
      ? [readText(`${cwd}/.claude/settings.json`), readText(`${cwd}/.claude/settings.local.json`)]
      : [readText(`${cwd}/.codex/config.toml`), codexConfig(env)]
  );
  const hasKey = BILLING_VARIABLES[name]!.some((variable) => env[variable]);
  return hasKey || !settings || OTHER_PAYER.test(settings.join("\n")) ? null : "plan";
}
