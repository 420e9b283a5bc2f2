import type { Config } from "./config.ts";
import type { Env } from "./context.ts";

/** oah never reads the second. Users set it for their own download, and no engine has a use for it. */
const SERVICE_KEYS = ["TYPESAFE_API_KEY", "ARTIFICIAL_ANALYSIS_API_KEY"];

export function withoutServiceKeys(env: Env, config?: Config, wanted: string[] = []): Env {
  const names = [...SERVICE_KEYS, config?.rerank.typesafe.key_name].filter((name) =>
    name && !wanted.includes(name)
  );
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
}
