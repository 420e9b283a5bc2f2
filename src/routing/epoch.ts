import { checked, OahError, refuse } from "../platform/errors.ts";
import { readScoreFiles, scoreFile } from "./score_files.ts";
import type { Scores } from "./sources.ts";
import { troubleOf } from "./trouble.ts";

const TIMEOUT_MS = 5000;

/** A bare GET: no key, no query, and no header of oah's. */
async function download(address: string, name: string, signal: AbortSignal): Promise<Partial<Scores>> {
  const fail = (why: string): never => refuse("OAH_SCORES_INVALID", `${name}: ${why}.`);
  const response = await fetch(`${address}/data/${name}`, { signal })
    .catch(() => fail(signal.aborted ? "timeout" : "unreachable"));
  if (!response.ok || !response.body) {
    await response.body?.cancel().catch(() => {});
    return fail(troubleOf(response.status));
  }
  const file = await scoreFile(name, response.body).catch((error) => {
    if (error instanceof OahError) throw error;
    return fail(signal.aborted ? "timeout" : "cut file; the connection broke");
  });
  return readScoreFiles([file]);
}

/** `known` is how many models the last index had. The index is of use without the file that maps ids to it. */
export async function fetchScores(
  address: string,
  interrupt: AbortSignal,
  known: number,
  timeoutMs = TIMEOUT_MS,
): Promise<Partial<Scores> & { failure?: string }> {
  const signal = AbortSignal.any([interrupt, AbortSignal.timeout(timeoutMs)]);
  const [index, ids] = await Promise.all([
    checked(() => download(address, "eci_scores.csv", signal)),
    checked(() => download(address, "eci_benchmarks.csv", signal)),
  ]);
  interrupt.throwIfAborted();
  if (index.problem) return { failure: index.problem.message };
  const table = index.value.tables?.find(({ source }) => source === "eci");
  if (!table) return { failure: "eci_scores.csv: changed columns; there is no eci." };
  // A file that was cut between two rows is otherwise well formed.
  if (table.rows.length < known / 2) {
    return {
      failure: `eci_scores.csv: cut file; it has ${table.rows.length} models, and the last had ${known}.`,
    };
  }
  return { tables: [table], names: ids.value?.names };
}
