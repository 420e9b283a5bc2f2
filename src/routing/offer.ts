import type { Code } from "../platform/codes.ts";
import { type Config, type EngineSettings, TIERS } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { unique } from "../platform/text.ts";
import { type Catalogue, catalogueOf, type EngineProgram, type Freshness } from "./catalogue.ts";
import { type Ladder, ladderOf } from "./ladder.ts";
import { currentScores, lastFailure } from "./scores.ts";
import type { Scores } from "./sources.ts";

export type Routable = EngineProgram & { settings: EngineSettings };

/** What one engine has to choose from. */
export interface Offer {
  /** Null for a command engine. */
  catalogue: Catalogue | null;
  ladder: Ladder;
  notices: { code: Code; text: string }[];
}

const NO_SCORES: Scores = { tables: [], names: {} };

function unlistedNames({ settings }: Routable, ladder: Ladder): string[] {
  const { model, tiers, tier_pools, quality_order, allowed_models, effort_caps } = settings;
  const names = [
    ...[model, ...quality_order, ...allowed_models, ...Object.keys(effort_caps)],
    ...TIERS.flatMap((tier) => [tiers[tier].model, ...tier_pools[tier]]),
  ];
  return unique(names).filter((name) => name && ladder.rate(name).efforts === null);
}

/** Scores are shared by all engines, so `scoresLook` lets a caller fetch them only once. */
export async function offerOf(
  context: Context,
  config: Config,
  engine: Routable,
  look: Freshness["look"],
  scoresLook = look,
): Promise<Offer> {
  const { ttl_hours: ttlHours, fetch_scores: mayFetch } = config.models;
  const env = withoutServiceKeys(context.env, config);
  const catalogue = await catalogueOf({ ...context, env }, engine, { ttlHours, look });
  const { models = [], failure, news } = catalogue ?? {};
  const scores: Scores & { failure?: string } = models.length === 0
    ? NO_SCORES
    : await currentScores(context, { ttlHours, mayFetch, look: scoresLook });
  const { name, settings } = engine;
  const paidFor = catalogue?.isMetered ? models.map(({ id }) => id) : settings.allowed_models;
  const ladder = ladderOf(models, scores, paidFor);

  const notices: Offer["notices"] = [];
  const say = (code: Code, text: string) => notices.push({ code, text });
  if (news) say("OAH_MODEL_CHANGED", news);
  if (failure && !settings.model) {
    const used = models.length > 0 ? "the last list" : "its default model";
    say("OAH_MODEL_CATALOG_UNAVAILABLE", `${name} did not list its models (${failure}), so ${used} is used.`);
  }
  if (scores.failure) {
    const kept = scores.tables.length > 0 ? " The last ones are kept." : "";
    say("OAH_SCORES_REFRESH_FAILED", `Epoch AI's scores could not be fetched: ${scores.failure}${kept}`);
  }
  if (models.length > 0) {
    if (!ladder.table && !settings.model) {
      // A failed fetch is not repeated at once, and until then this is all that tells of it.
      const earlier = mayFetch && !scores.failure && lastFailure(context);
      const cause = earlier ? ` The last fetch failed: ${earlier}` : "";
      say(
        "OAH_MODEL_NO_SCORES",
        `No score is known for ${name}'s models, so its default is used unless the config names one.${cause}`,
      );
    }
    const unlisted = unlistedNames(engine, ladder);
    if (unlisted.length > 0) {
      say("OAH_MODEL_NOT_LISTED", `${name} does not list ${unlisted.join(", ")}, which the config names.`);
    }
  }
  return { catalogue, ladder, notices };
}
