import { type Config, EFFORTS, type EngineSettings, type Tier } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { unique } from "../platform/text.ts";
import { type ModelChoice, nameOf } from "../task/route.ts";
import { answersTo, isBelow, type Ladder, markOf, newestOfEach, type Rated } from "./ladder.ts";
import { highest, shifted } from "./tiers.ts";

/** For a model whose levels are not listed. Every model that either CLI lists takes these. */
const USUAL_LEVELS = ["low", "medium", "high", "xhigh"];
/** Some models end at `xhigh`, and that is enough for any floor. */
const LEAST: Record<Tier, string> = { low: "none", medium: "medium", high: "high", max: "xhigh" };

/** Levels that oah does not know, such as Codex's `ultra`, come after those that it does. */
function rank(effort: string): number {
  const index = (EFFORTS as readonly string[]).indexOf(effort);
  return index < 0 ? EFFORTS.length : index;
}

const isTooLittle = (effort: string | null, floor: Tier): boolean =>
  effort !== null && rank(effort) < rank(LEAST[floor]);

/** A pinned effort as it is; else the tier's own, or the nearest that the model and its cap allow. */
function effortFor(model: Rated | undefined, settings: EngineSettings, tier: Tier): string | null {
  const levels = model?.efforts ?? USUAL_LEVELS;
  const pinned = settings.tiers[tier].effort || settings.effort;
  // Codex's further levels are other ways of working, such as delegating or going on for days, and not more thought.
  if (pinned === "highest") return EFFORTS.findLast((effort) => levels.includes(effort)) ?? null;
  if (pinned) return pinned;
  const caps = Object.entries(settings.effort_caps).filter(([name]) => model && answersTo(model, name));
  const most = Math.min(rank(tier), ...caps.map(([, cap]) => rank(cap)));
  return levels.findLast((level) => rank(level) <= most) ?? levels[0] ?? null;
}

/** Scores are estimates, so a model this near to a mark is as good as one on it. Floors have no such slack. */
const TOLERANCE = 0.02;
/** After this many could not be reached, the engine probably talks to a provider that has other models. */
const MAX_UNAVAILABLE = 2;
const PROFILE_STEPS = { efficient: -1, balanced: 0, performance: 1 };

export interface Wish {
  engine: string;
  settings: EngineSettings;
  profile: Config["models"]["profile"];
  tier: Tier;
  floor: Tier;
  isReview: boolean;
  /** The models that could not be reached. */
  unavailable: string[];
  /** More models to pass over, which say nothing about the provider. */
  passedOver?: string[];
  /** Taken while it may run, as for a seat on a panel. */
  preferred?: string;
}

/** `rated` is missing only where the engine lists nothing and nothing is named. */
type Pick = Omit<ModelChoice, "effort"> & { rated?: Rated };

const pinnedEffort = ({ settings, tier }: Wish): string => settings.tiers[tier].effort || settings.effort;

function isAllowed(model: Rated, { settings: { allowed_models: allowed } }: Wish): boolean {
  return allowed.length === 0 || allowed.some((name) => answersTo(model, name));
}

const isOut = (name: string, { unavailable, passedOver = [] }: Wish): boolean =>
  unavailable.includes(name) || passedOver.includes(name);

/** Whether oah may pick this model, where the config names it for this call. */
function mayRun(model: Rated, wish: Wish): boolean {
  const effort = effortFor(model, wish.settings, wish.tier);
  const takesEffort = pinnedEffort(wish) && pinnedEffort(wish) !== "highest"
    ? effort === null || (model.efforts?.includes(effort) ?? true)
    : !isTooLittle(effort, wish.floor);
  return isAllowed(model, wish) && takesEffort && !isBelow(model, wish.floor) && !isOut(model.id, wish);
}

/** Whether oah may pick this model by itself. */
const isFit = (model: Rated, wish: Wish): boolean => !model.extra && mayRun(model, wish);

/** The engine's default comes from the user's own settings too, and these may name a model that is billed extra. */
const mayLeaveToEngine = (wish: Wish, { models }: Ladder): boolean =>
  wish.settings.allowed_models.length === 0 && !models.some(({ extra }) => extra) &&
  !isOut(nameOf(wish.engine, null), wish);

const isOutOfReach = (wish: Wish, ladder: Ladder): boolean =>
  mayLeaveToEngine(wish, ladder) &&
  ladder.models.filter(({ id }) => wish.unavailable.includes(id)).length >= MAX_UNAVAILABLE;

function pinned({ settings, tier }: Wish, ladder: Ladder): Pick | null {
  const name = settings.tiers[tier].model || settings.model;
  if (!name) return null;
  const rated = ladder.rate(name);
  // The engine knows its own aliases, but not a family's name.
  return { model: rated.aliases.includes(name) ? name : rated.id, rated, modelFrom: "pin", reason: "pinned" };
}

function preferred(wish: Wish, ladder: Ladder): Pick | null {
  const rated = wish.preferred ? ladder.rate(wish.preferred) : null;
  return rated && mayRun(rated, wish) && (!rated.extra || namedFor(wish, ladder).includes(rated))
    ? { model: rated.id, rated, modelFrom: "pool", reason: "to be another voice" }
    : null;
}

const namedFor = ({ settings, tier }: Wish, ladder: Ladder): Rated[] =>
  [...settings.tier_pools[tier], ...settings.allowed_models].map(ladder.rate);

function pooled(wish: Wish, ladder: Ladder): Pick | null {
  const { tier, settings: { tier_pools: pools, quality_order: order } } = wish;
  // From the tier's place in the order, towards the strongest.
  const place = { low: order.length, medium: 2, high: 1, max: 1 }[tier];
  const lists = { [`tier_pools.${tier}`]: pools[tier], quality_order: order.slice(0, place).reverse() };
  for (const [key, names] of Object.entries(lists)) {
    const rated = names.map(ladder.rate).find((model) =>
      (model.efforts !== null || ladder.models.length === 0) && mayRun(model, wish)
    );
    if (rated) return { model: rated.id, rated, modelFrom: "pool", reason: `named by ${key}` };
  }
  return null;
}

function scoreOf({ score, inherits }: Rated): string {
  return `score ${Number(score!.toPrecision(4))}${inherits ? `, inherited from ${inherits}` : ""}`;
}

function scored(wish: Wish, ladder: Ladder): Pick | null {
  const { profile, tier, floor, settings } = wish;
  const fit = ladder.models.filter((model) =>
    isFit(model, wish) && (!model.isRetiring || settings.allowed_models.includes(model.id))
  );
  const rivals = newestOfEach(fit).filter(({ level }) => level !== null).sort((a, b) => a.level! - b.level!);
  if (rivals.length === 0 || isOutOfReach(wish, ladder)) return null;
  const aim = highest(shifted(tier, PROFILE_STEPS[profile]), floor);
  const pick = (rated: Rated, reason: string): Pick => ({
    model: rated.id,
    rated,
    modelFrom: "scores",
    reason,
  });

  // Scores lag behind releases, and a new family has none to inherit.
  const flagship = fit.find(({ isDefault, level }) => isDefault && level === null);
  if (flagship && aim === "max") {
    return pick(flagship, `${wish.engine}'s own default has no score yet, and is taken for its strongest`);
  }
  const mark = markOf(aim) - (profile === "performance" ? 0 : TOLERANCE);
  const isPriced = rivals.every(({ price }) => price !== null);
  // At one price the stronger is the better buy. Without prices, the weaker is taken to cost less.
  const byCost = isPriced ? rivals.toReversed().sort((a, b) => a.price! - b.price!) : rivals;
  const enough = byCost.find(({ level }) => aim === "low" || level! >= mark);
  if (!enough) {
    return pick(
      rivals.at(-1)!,
      `the strongest that may run; none reaches ${aim} (${scoreOf(rivals.at(-1)!)})`,
    );
  }
  const goal = aim === tier ? aim : `${aim}, where ${profile} aims`;
  return pick(
    enough,
    `the ${isPriced ? "cheapest" : "lightest"} that is good enough for ${goal} (${scoreOf(enough)})`,
  );
}

function byDefault(wish: Wish, ladder: Ladder): Pick | null {
  const { engine, settings: { allowed_models: allowed } } = wish;
  const cause = ladder.models.length === 0
    ? "no catalogue"
    : isOutOfReach(wish, ladder)
    ? "its listed models could not be reached"
    : ladder.table
    ? "no scored model may run"
    : "no scores";
  const usual = ladder.models.find(({ isDefault }) => isDefault);
  const anew = { ...wish, unavailable: [], passedOver: [] };
  if (mayLeaveToEngine(wish, ladder) && (!usual || isFit(usual, anew))) {
    // It may be the very model that has just failed, which is worth a try only where the provider is in doubt.
    if (!usual || !isOut(usual.id, wish) || isOutOfReach(wish, ladder)) {
      return {
        model: null,
        rated: usual,
        modelFrom: "default",
        reason: `${engine}'s default model: ${cause}`,
      };
    }
  }
  const hasFailed = (model: Rated) => model.isDefault && isOut(nameOf(engine, null), wish);
  const isStandIn = usual !== undefined && (hasFailed(usual) || isOut(usual.id, wish));
  // In place of the default, a model that nobody has scored cannot be trusted with a high floor.
  const isKnown = ({ level }: Rated) => !isStandIn || level !== null || markOf(wish.floor) < markOf("high");
  const rated = allowed.length > 0
    ? allowed.map(ladder.rate).find((each) => isFit(each, wish))
    : [...usual ? [usual] : [], ...ladder.models].find((each) =>
      isFit(each, wish) && !hasFailed(each) && isKnown(each)
    );
  if (!rated) return null;
  const which = rated.isDefault && allowed.length === 0
    ? `${engine}'s default model`
    : "the first that may run";
  return { model: rated.id, rated, modelFrom: "default", reason: `${which}: ${cause}` };
}

const firstFit = (wish: Wish, ladder: Ladder): Pick | null =>
  preferred(wish, ladder) ?? pooled(wish, ladder) ?? scored(wish, ladder) ?? byDefault(wish, ladder);

/** Claude Code only warns of an effort that it lacks, and Codex passes it on unread. */
function checkEffort(wish: Wish, models: Rated[]): void {
  const effort = pinnedEffort(wish);
  const levels = unique(models.flatMap(({ efforts }) => efforts ?? []));
  if (effort === "" || effort === "highest" || levels.length === 0 || levels.includes(effort)) return;
  const who = models.length === 1 ? models[0]!.id : wish.engine;
  refuse(
    "OAH_EFFORT_UNSUPPORTED",
    `${CONFIG_FILE}: ${who} has no effort "${effort}", only ${levels.join(", ")}.`,
  );
}

/** A sentence for each model that oah does not choose by itself. */
export const leftOut = ({ models }: Ladder): string[] =>
  models.flatMap(({ id, extra }) => extra ? `${id} runs only where the config names it: ${extra}.` : []);

/** A pin is never replaced. Where a review could run only below its floor, it is refused. */
export function choose(wish: Wish, ladder: Ladder): ModelChoice {
  const { engine, floor, isReview } = wish;
  const pin = pinned(wish, ladder);
  checkEffort(wish, pin ? [pin.rated!] : ladder.models);
  const found = pin ?? firstFit(wish, ladder);
  // What could not be reached before may be back.
  if (!found && wish.unavailable.length > 0) return choose({ ...wish, unavailable: [] }, ladder);
  const { rated, ...choice } = found ?? refuse(
    isReview ? "OAH_MODEL_BELOW_FLOOR" : "OAH_MODEL_UNRESOLVED",
    `${CONFIG_FILE}: no model that [engines.${engine}] allows, at an effort that it allows, reaches this call's floor, ${floor}.`,
    { details: leftOut(ladder) },
  );
  const effort = effortFor(rated, wish.settings, wish.tier);
  const weak = rated && isBelow(rated, floor)
    ? rated.id
    : isTooLittle(effort, floor) && `the effort ${effort}`;
  if (isReview && weak) {
    refuse(
      "OAH_MODEL_BELOW_FLOOR",
      `${CONFIG_FILE}: [engines.${engine}] asks for ${weak}, which is below this review's floor, ${floor}.`,
    );
  }
  return { ...choice, effort };
}

/** Whether anything would be chosen, short of going back to a model that could not be reached. */
export const hasChoice = (wish: Wish, ladder: Ladder): boolean =>
  !pinned(wish, ladder) && firstFit(wish, ladder) !== null;

/** What `choose` gives, and then what it would give if each of the earlier ones were out. */
export function choicesInTurn(wish: Wish, ladder: Ladder): ModelChoice[] {
  const choices = [choose(wish, ladder)];
  for (;;) {
    const rest = { ...wish, passedOver: choices.map(({ model }) => nameOf(wish.engine, model)) };
    if (!hasChoice(rest, ladder)) return choices;
    choices.push(choose(rest, ladder));
  }
}

/** The other models that are known to be fit for a call, the strongest first. A pin leaves none. */
export function alternatives(wish: Wish, ladder: Ladder): string[] {
  if (pinned(wish, ladder)) return [];
  const usual = choose(wish, ladder).model ?? ladder.models.find(({ isDefault }) => isDefault)?.id;
  const rated = newestOfEach(
    ladder.models.filter(({ level, isRetiring, extra }) => level !== null && !isRetiring && !extra),
  ).sort((a, b) => b.level! - a.level!);
  return unique(
    [...namedFor(wish, ladder), ...rated].filter((model) => model.id !== usual && mayRun(model, wish))
      .map(({ id }) => id),
  );
}
