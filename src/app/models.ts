import agentTemplate from "../../templates/routing/agent.md" with { type: "text" };
import wording from "../../templates/routing/jev.json" with { type: "json" };
import { findEngine } from "../engines/engine.ts";
import { BUILT_IN_ENGINES, type Config, type Tier, TIERS } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import { type Checked, checked } from "../platform/errors.ts";
import { readKey, storeKeyCommand } from "../platform/keychain.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { fill, unique } from "../platform/text.ts";
import type { Freshness } from "../routing/catalogue.ts";
import { choose } from "../routing/choose.ts";
import type { Rated } from "../routing/ladder.ts";
import { type Offer, offerOf } from "../routing/offer.ts";
import type { ModelChoice } from "../task/route.ts";

export interface EngineChoices extends Offer {
  engine: string;
  /** For a call that has no floor. */
  tiers: Record<Tier, Checked<ModelChoice>>;
}

/** The choice for each tier, of each of these engines that is installed. */
export async function choicesFor(
  context: Context,
  config: Config,
  look: Freshness["look"],
  names = unique([...Object.values(config.stages), ...BUILT_IN_ENGINES]),
): Promise<EngineChoices[]> {
  const all: EngineChoices[] = [];
  for (const name of names) {
    const { value: engine } = await checked(() => findEngine(config, name, context));
    if (!engine) continue;
    const hasScores = all.some(({ ladder }) => ladder.models.length > 0);
    const offer = await offerOf(context, config, engine, look, hasScores ? "kept" : look);
    const wish = { engine: name, settings: engine.settings, profile: config.models.profile, unavailable: [] };
    const tiers = await Promise.all(TIERS.map(async (tier) => [
      tier,
      await checked(() => choose({ ...wish, tier, floor: "low", isReview: false }, offer.ladder)),
    ]));
    all.push({ ...offer, engine: name, tiers: Object.fromEntries(tiers) });
  }
  return all;
}

/** Other aliases, such as `best` and `opus[1m]`, may come to mean a model that is billed extra. */
const familyAlias = ({ aliases, family }: Rated): string | undefined =>
  aliases.find((alias) => family.split("-").includes(alias));

/** Claude Code's subagent for each tier. They name a model by its alias, and so follow its new generations. */
export async function tierAgents(
  context: Context,
  config: Config,
  look: Freshness["look"],
): Promise<SettingsChange[]> {
  const [claude] = await choicesFor(context, config, look, ["claude"]);
  if (!claude) return [];
  // A change is told only by the rebuild that finds it.
  const news = claude.catalogue?.news;
  if (news) context.report({ kind: "notice", code: "OAH_MODEL_CHANGED", text: news });
  return TIERS.map((tier) => {
    const { model, effort, modelFrom } = claude.tiers[tier].value ?? {};
    const alias = model && modelFrom !== "pin" ? familyAlias(claude.ladder.rate(model)) : undefined;
    const settings = Object.entries({ model: alias ?? model, effort })
      .flatMap(([key, value]) => value ? `${key}: ${JSON.stringify(value)}` : []).join("\n");
    return {
      kind: "file",
      path: `.claude/agents/oah-${tier}.md`,
      about: `a subagent for work of the tier ${tier}`,
      // Which models there are differs from one account to the next.
      local: true,
      text: fill(agentTemplate, { tier, settings, work: wording.tier.criteria[tier] }),
    };
  });
}

interface ModelCheck {
  name: string;
  ok: boolean;
  detail: string;
  fix?: string;
}

/** Says where Jev's key is, never what it is. The keychain is left alone unless Jev is enabled. */
export async function checkJev(context: Context, { rerank }: Config): Promise<ModelCheck> {
  const name = "TypeSafe Jev";
  const { key_name: keyName } = rerank.typesafe;
  if (!rerank.enabled) return { name, ok: true, detail: "not enabled" };
  const key = await readKey(context, keyName);
  return key.value !== null ? { name, ok: true, detail: `enabled, with ${keyName} from the ${key.from}` } : {
    name,
    ok: false,
    detail: `enabled, but unused: ${key.why}`,
    fix: `Set ${keyName}, or store it: ${storeKeyCommand(context.platform, keyName)}`,
  };
}
