import type { Config } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import { enginesOf } from "./engine.ts";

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
