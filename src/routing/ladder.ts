import { type Tier, TIERS } from "../platform/config.ts";
import type { Listed } from "./listings.ts";
import { byGeneration, type Identity, identityOf, keyOf, newestOf } from "./names.ts";
import { type Row, type Scores, SOURCES, type Table } from "./sources.ts";

export interface Rated extends Omit<Listed, "efforts">, Identity {
  /** Null for a model that its engine does not list. */
  efforts: string[] | null;
  score: number | null;
  /** The earlier model of its family whose score it takes, having none of its own. */
  inherits: string | null;
  /** 0 is the engine's weakest current model, and 1 its strongest. */
  level: number | null;
}

/** One engine's models, placed by the one source that covers them best. */
export interface Ladder {
  models: Rated[];
  table: Table | null;
  /** The listed model of this id, alias or family; or an unlisted one, placed as well as its name allows. */
  rate(name: string): Rated;
}

/** The level that a tier asks for. */
export const markOf = (tier: Tier): number => TIERS.indexOf(tier) / (TIERS.length - 1);

type Named = Pick<Listed, "id" | "aliases" | "extra"> & Identity;

export function answersTo({ id, aliases, family }: Named, written: string): boolean {
  const name = written.toLowerCase();
  return [id, ...aliases, family, family.split("-").at(-1)!].some((each) => each.toLowerCase() === name);
}

export const newestOfEach = <T extends Identity>(models: T[]): T[] =>
  [...Map.groupBy(models, ({ family }) => family).values()].map((family) => newestOf(family)!);

/** A model's own row, or else that of the last generation before it. */
function rowFor(model: Identity, { rows }: Table, names: Scores["names"]): { row?: Row; isOwn: boolean } {
  const family = rows.filter((row) => row.family === model.family && byGeneration(row, model) <= 0);
  const named = names[keyOf(model)];
  const own = family.find((row) => byGeneration(row, model) === 0) ??
    (named ? rows.find((row) => keyOf(row) === named) : undefined);
  return { row: own ?? newestOf(family), isOwn: own !== undefined };
}

/** Scores from different sources cannot be compared, so one is taken: by coverage, then by own scores. */
function bestTable(current: Identity[], { tables, names }: Scores): Table | null {
  const order = Object.keys(SOURCES);
  const ranked = tables.map((table) => {
    const found = current.map((model) => rowFor(model, table, names)).filter(({ row }) => row);
    return { table, covered: found.length, own: found.filter(({ isOwn }) => isOwn).length };
  }).filter(({ covered }) => covered > 0).sort((a, b) =>
    b.covered - a.covered || b.own - a.own || order.indexOf(a.table.source) - order.indexOf(b.table.source)
  );
  return ranked[0]?.table ?? null;
}

/** An id or alias first. A family's name means its newest model, and one that a plan covers before any other. */
function find<T extends Named>(models: T[], name: string): T | undefined {
  const family = models.filter((model) => answersTo(model, name));
  return models.find(({ id, aliases }) => id === name || aliases.includes(name)) ??
    newestOf(family.filter(({ extra }) => !extra)) ?? newestOf(family);
}

/**
 * A model that is extra to a plan has no part in the scale, so the highest floor is met by the best that the plan
 * covers. Those that `paidFor` names are like any other.
 */
export function ladderOf(listed: Listed[], scores: Scores, paidFor: string[] = []): Ladder {
  const all = listed.map((model) => ({ ...model, ...identityOf(model.id) }));
  const wanted = paidFor.map((name) => find(all, name));
  const named = all.map((model) => wanted.includes(model) ? { ...model, extra: undefined } : model);
  const current = newestOfEach(named.filter(({ isRetiring, extra }) => !isRetiring && !extra));
  const table = bestTable(current, scores);
  const lookUp = (model: Identity, source = table) => source ? rowFor(model, source, scores.names) : null;
  const known = current.flatMap((model) => lookUp(model)?.row?.score ?? []);
  const [low, high] = [Math.min(...known), Math.max(...known)];

  const place = (model: Omit<Rated, "score" | "inherits" | "level">): Rated => {
    const { row, isOwn } = lookUp(model) ?? {};
    const price = model.price ?? scores.tables.map((each) => lookUp(model, each)?.row?.price).find(Boolean);
    const level = !row ? null : high > low ? (row.score - low) / (high - low) : Number(row.score >= high);
    return {
      ...model,
      price: price ?? null,
      score: row?.score ?? null,
      inherits: row && !isOwn ? row.name : null,
      level,
    };
  };
  const models = named.map(place);
  const unlisted = { aliases: [], efforts: null, isDefault: false, isRetiring: false, price: null };
  return {
    models,
    table,
    rate: (name) => find(models, name) ?? place({ ...unlisted, id: name, ...identityOf(name) }),
  };
}

/** A model that nobody has scored is not known to be below anything. */
export const isBelow = ({ level }: Rated, floor: Tier): boolean =>
  floor !== "low" && level !== null && level < markOf(floor);
