import { parse, TomlError } from "smol-toml";
import * as v from "valibot";
import { refuse } from "./errors.ts";
import { CONFIG_FILE, WIKI_FOLDER } from "./paths.ts";
import { locateKey, type Source, suggestion, validate } from "./schema.ts";
import { type CheckoutRoot, readRuleFile } from "./site.ts";
import { walkToml } from "./toml.ts";

export const STAGES = ["plan", "initial", "review", "correction"] as const;
export type Stage = typeof STAGES[number];
export const TIERS = ["low", "medium", "high", "max"] as const;
export type Tier = typeof TIERS[number];
export const PROFILES = ["efficient", "balanced", "performance"] as const;
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export const BUILT_IN_ENGINES: readonly string[] = ["claude", "codex"];

const word = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const words = v.optional(v.array(word), []);
const argv = v.pipe(v.array(v.string()), v.nonEmpty("needs at least the program's name"));
const positive = v.pipe(v.number(), v.gtValue(0, "must be more than 0"));
const whole = v.pipe(positive, v.integer("must be a whole number"));
const folder = v.pipe(
  v.string(),
  v.transform((path) => path.normalize("NFC").replaceAll("\\", "/").replace(/^\.\/|\/$/g, "")),
  v.check(
    (path) =>
      path.split("/").every((name) => /^(?!\.(git|oah)$)[^:*?[\p{Cc}]*[^:*?[\p{Cc}.\s]$/iu.test(name)),
    'must be a folder inside the repository, such as "docs/wiki"',
  ),
);
const engineName = v.pipe(v.string(), v.regex(/^\w[\w.-]*$/, "must be letters, digits, dots and dashes"));

const perTier = <S extends v.GenericSchema>(each: S) =>
  v.strictObject({ low: each, medium: each, high: each, max: each });
const pin = v.strictObject({
  model: v.optional(v.string(), ""),
  effort: v.optional(v.string(), ""),
  timeout_min: v.optional(positive),
});
// By this ending, the key's value is known to be one that logs must not hold.
const keyName = v.pipe(v.string(), v.regex(/^[A-Z]\w*_(KEY|TOKEN)$/, "must end in _KEY or _TOKEN"));

const engine = v.strictObject({
  command: v.optional(argv),
  model: v.optional(v.string(), ""),
  effort: v.optional(v.string(), ""),
  timeout_min: v.optional(positive, 60),
  idle_min: v.optional(positive),
  permission_mode: v.optional(v.picklist(["acceptEdits", "auto", "dontAsk"]), "acceptEdits"),
  tools: words,
  tiers: v.optional(perTier(v.optional(pin, {})), {}),
  tier_pools: v.optional(perTier(words), {}),
  quality_order: words,
  allowed_models: words,
  effort_caps: v.optional(v.record(word, v.picklist(EFFORTS)), {}),
});

const skillRule = v.strictObject({
  skill: word,
  stages: v.optional(v.array(v.picklist([...STAGES, "repair", "fix"])), []),
  kinds: words,
  risks: v.optional(v.array(v.picklist(["low", "normal", "high", "critical"])), []),
  files: words,
});

const schema = v.strictObject({
  stages: v.optional(
    v.strictObject({
      plan: v.optional(engineName, "claude"),
      initial: v.optional(engineName, "claude"),
      review: v.optional(engineName, "codex"),
      correction: v.optional(engineName, "codex"),
    }),
    {},
  ),
  engines: v.optional(v.record(engineName, engine), {}),
  models: v.optional(
    v.strictObject({
      profile: v.optional(v.picklist(PROFILES), "balanced"),
      ttl_hours: v.optional(positive, 24),
      fetch_scores: v.optional(v.boolean(), true),
    }),
    {},
  ),
  rerank: v.optional(
    v.strictObject({
      enabled: v.optional(v.boolean(), false),
      timeout_seconds: v.optional(v.pipe(positive, v.maxValue(60, "must be at most 60")), 10),
      difficulty_min_confidence: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0.6),
      typesafe: v.optional(
        v.strictObject({
          model: v.optional(word, "jev-latest"),
          key_name: v.optional(keyName, "TYPESAFE_API_KEY"),
        }),
        {},
      ),
    }),
    {},
  ),
  skills: v.optional(
    v.strictObject({ exclude: words, extra_rules: v.optional(v.array(skillRule), []) }),
    {},
  ),
  worktree: v.optional(
    v.strictObject({
      setup: v.optional(
        v.pipe(v.union([v.string(), v.array(word)]), v.transform((s) => [s].flat().filter(Boolean))),
        [],
      ),
      copy: words,
      writable: words,
    }),
    {},
  ),
  team: v.optional(v.strictObject({ engines: v.optional(v.array(engineName), []) }), {}),
  gates: v.optional(
    v.strictObject({
      runner: v.optional(v.picklist(["builtin", "unlazy"]), "builtin"),
      check_timeout: v.optional(positive, 1800),
      input_env: words,
      jobs: v.optional(whole, 1),
    }),
    {},
  ),
  review: v.optional(
    v.strictObject({
      max_rounds: v.optional(whole),
      round_attempts: v.optional(whole, 2),
      bots: words,
      panel: v.optional(v.array(engineName), []),
    }),
    {},
  ),
  budget: v.optional(
    v.strictObject({
      max_calls: v.optional(whole, 60),
      max_minutes: v.optional(positive, 720),
      max_usd: v.optional(positive, 50),
    }),
    {},
  ),
  wiki: v.optional(
    v.strictObject({
      enabled: v.optional(v.boolean(), true),
      dir: v.optional(folder, WIKI_FOLDER),
      link_roots: v.optional(v.array(folder), []),
      index_line_limit: v.optional(whole, 120),
      stale_days: v.optional(whole, 180),
      rollover_trigger_bytes: v.optional(whole, 512_000),
      rollover_target_bytes: v.optional(whole, 409_600),
      new_broken_links: v.optional(v.picklist(["warn", "block"]), "warn"),
    }),
    {},
  ),
  edit: v.optional(
    v.strictObject({ hashline: v.optional(v.picklist(["prefer", "require", "off"]), "prefer") }),
    {},
  ),
  notify: v.optional(v.strictObject({ command: v.optional(v.union([word, argv])) }), {}),
  updates: v.optional(
    v.strictObject({
      after_finish: v.optional(v.boolean(), false),
      interval_hours: v.optional(positive, 24),
      timeout_seconds: v.optional(positive, 600),
    }),
    {},
  ),
  evidence: v.optional(v.strictObject({ command: v.optional(word) }), {}),
  leases: v.optional(
    v.strictObject({
      shared: v.optional(v.boolean(), false),
      clock_skew_seconds: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(86_400)), 300),
    }),
    {},
  ),
  preflight: v.optional(
    v.strictObject({
      remote: v.optional(v.string(), ""),
      default_branch: v.optional(v.string(), ""),
      fetch_timeout: v.optional(positive, 60),
      check_timeout: v.optional(positive, 300),
      checks: v.optional(v.array(argv), []),
    }),
    {},
  ),
});

export type Config = v.InferOutput<typeof schema>;
export type EngineSettings = v.InferOutput<typeof engine>;

export function engineSettings(config: Config, name: string): EngineSettings {
  return Object.hasOwn(config.engines, name) ? config.engines[name]! : v.parse(engine, {});
}

/** Any name may be an engine's, so the settings under a mistyped one would be lost. */
function checkEngineNames(config: Config, source: Source): Config {
  for (const [name, { command }] of Object.entries(config.engines)) {
    const hint = command || BUILT_IN_ENGINES.includes(name) ? "" : suggestion(name, BUILT_IN_ENGINES);
    if (!hint) continue;
    const where = locateKey(source, ["engines", name], walkToml);
    refuse("OAH_CONFIG_UNKNOWN_KEY", `${where}: engines.${name} has no command.${hint}`);
  }
  return config;
}

/** Null text gives the defaults. */
export function parseConfig(text: string | null, name = CONFIG_FILE): Config {
  const source = {
    name,
    text: text ?? "",
    invalid: "OAH_CONFIG_INVALID",
    unknownKey: "OAH_CONFIG_UNKNOWN_KEY",
  } as const;
  try {
    return checkEngineNames(validate(schema, parse(source.text), source, walkToml), source);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]!.replace("Invalid TOML document: ", "");
    refuse("OAH_CONFIG_INVALID", `${name}:${error.line}: ${cause}.`);
  }
}

export const readConfig = (top: CheckoutRoot): Config => parseConfig(readRuleFile(top, CONFIG_FILE));
