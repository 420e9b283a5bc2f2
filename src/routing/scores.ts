import type { Context } from "../platform/context.ts";
import { HOUR_MS, isFresh, readCache, tryWriteCache, writeCache } from "./cache.ts";
import type { Freshness } from "./catalogue.ts";
import { type Scores, SOURCES, type Table } from "./sources.ts";

interface Attempt {
  at: number;
  failure: string | null;
}

const RETRY_MS = HOUR_MS;
const NAMES = "scores-names";
const ATTEMPT = "scores-attempt";

function keptScores(context: Context): Scores {
  return {
    tables: Object.keys(SOURCES).flatMap((source) =>
      readCache<Table>(context, `scores-${source}`, "rows") ?? []
    ),
    names: readCache(context, NAMES) ?? {},
  };
}

/** Why the last fetch failed, if it did. */
export const lastFailure = (context: Context): string | null =>
  readCache<Attempt>(context, ATTEMPT)?.failure ?? null;

/** Each table replaces the one from its source, and leaves the others. */
export function keepScores(context: Context, { tables, names }: Partial<Scores>, write = writeCache): void {
  for (const table of tables ?? []) write(context, `scores-${table.source}`, table);
  if (names) write(context, NAMES, names);
}

/** The kept scores, fetched first if they are due. `failure` is set only by the fetch that met it. */
export async function currentScores(
  context: Context,
  { ttlHours, look, mayFetch }: Freshness & { mayFetch: boolean },
): Promise<Scores & { failure?: string }> {
  const kept = keptScores(context);
  const address = context.services?.epoch;
  if (!mayFetch || !address || look === "kept") return kept;
  const index = kept.tables.find(({ source }) => source === "eci");
  if (look === "due" && index && isFresh(index.at, ttlHours * HOUR_MS)) return kept;
  const attempt = readCache<Attempt>(context, ATTEMPT);
  if (look === "due" && attempt?.failure && isFresh(attempt.at, RETRY_MS)) return kept;

  const { fetchScores } = await import("./epoch.ts");
  const { failure, ...fetched } = await fetchScores(address, context.signal, index?.rows.length ?? 0);
  keepScores(context, fetched, tryWriteCache);
  tryWriteCache(context, ATTEMPT, { at: Date.now(), failure: failure ?? null } satisfies Attempt);
  const others = kept.tables.filter((table) => table !== index || !fetched.tables);
  return { tables: [...others, ...fetched.tables ?? []], names: fetched.names ?? kept.names, failure };
}
