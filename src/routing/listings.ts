import * as v from "valibot";
import { linesOf, unique } from "../platform/text.ts";
import { accountSchema, isMetered, whyBeyondPlan } from "./plans.ts";

/** One model as its CLI lists it. */
export interface Listed {
  id: string;
  aliases: string[];
  /** Weakest first. */
  efforts: string[];
  isDefault: boolean;
  /** The CLI names a successor for it. */
  isRetiring: boolean;
  /** Dollars for a million tokens, blended. */
  price: number | null;
  /** Why a subscription may be billed extra for it. */
  extra?: string;
}

/** How one CLI is asked for its models, which takes no model request. `read` throws on what it does not know. */
export interface Listing {
  args: string[];
  input?: string;
  /** Variables that change what it lists. */
  variables: RegExp;
  /** Variables that settle who pays, whatever the user signs in to later. */
  payers?: RegExp;
  read(stdout: string): Listed[];
  /** Whether the account is known to pay by the token, so that no model is extra to it. */
  isMetered?(stdout: string): boolean;
}

/** Three tokens in for each one out, as price lists usually blend them. */
export const blendedPrice = (input: number, output: number): number => (3 * input + output) / 4;

/** These become arguments, so none may look like a flag. */
const name = v.pipe(v.string(), v.regex(/^\w[\w.:@/[\]-]{0,199}$/));

const claudeAnswer = v.object({
  response: v.object({
    response: v.object({
      models: v.array(v.object({
        value: name,
        resolvedModel: v.optional(name),
        description: v.optional(v.string(), ""),
        supportedEffortLevels: v.optional(v.array(name), []),
      })),
      account: accountSchema,
    }),
  }),
});

function claudeAnswerIn(stdout: string) {
  const line = linesOf(stdout).find((each) => each.includes('"control_response"'));
  return v.parse(claudeAnswer, JSON.parse(line ?? "")).response.response;
}

const claude: Listing = {
  args: [
    ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
    // Nobody's hooks or servers need to start for this, and it is no session to come back to.
    ...["--setting-sources", "user", "--settings", '{"disableAllHooks":true}', "--strict-mcp-config"],
    "--no-session-persistence",
  ],
  input: '{"type":"control_request","request_id":"1","request":{"subtype":"initialize"}}\n',
  variables: /^(ANTHROPIC_\w*MODEL|CLAUDE_CODE_USE_\w+|CLAUDE_CONFIG_DIR)$/,
  payers: /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/,
  read(stdout) {
    const byId = Map.groupBy(claudeAnswerIn(stdout).models, (each) => each.resolvedModel ?? each.value);
    const models = [...byId].map(([id, entries]) => {
      const { description, supportedEffortLevels } = entries[0]!;
      const [, input, output] = /\$(\d[\d.]*)\/\$(\d[\d.]*) per Mtok/.exec(description) ?? [];
      const aliases = unique(entries.map(({ value }) => value));
      return {
        id,
        description,
        aliases: aliases.filter((alias) => alias !== "default" && alias !== id),
        efforts: supportedEffortLevels,
        isDefault: aliases.includes("default"),
        isRetiring: false,
        price: blendedPrice(Number(input), Number(output)) || null,
      };
    });
    const usual = models.find(({ isDefault }) => isDefault);
    return models.map((model) => {
      const { description: _, ...listed } = model;
      const extra = whyBeyondPlan(model, usual);
      return extra ? { ...listed, extra } : listed;
    });
  },
  isMetered: (stdout) => isMetered(claudeAnswerIn(stdout).account),
};

const codexAnswer = v.object({
  models: v.array(v.object({
    slug: name,
    visibility: v.string(),
    priority: v.number(),
    upgrade: v.optional(v.unknown()),
    supported_reasoning_levels: v.array(v.object({ effort: name })),
  })),
});

const codex: Listing = {
  args: ["debug", "models"],
  variables: /^CODEX_HOME$/,
  read: (stdout) =>
    v.parse(codexAnswer, JSON.parse(stdout)).models.filter(({ visibility }) => visibility === "list")
      .sort((a, b) => a.priority - b.priority).map((model, index) => ({
        id: model.slug,
        aliases: [],
        efforts: model.supported_reasoning_levels.map(({ effort }) => effort),
        isDefault: index === 0,
        isRetiring: Boolean(model.upgrade),
        price: null,
      })),
};

export const LISTINGS = new Map([["claude", claude], ["codex", codex]]);
