import type { Context } from "../platform/context.ts";
import { captureProgram } from "../platform/process.ts";
import { digestOf, duration, oneLine } from "../platform/text.ts";
import { HOUR_MS, isFresh, readCache, tryWriteCache } from "./cache.ts";
import { type Listed, type Listing, LISTINGS } from "./listings.ts";

const LISTING_MS = 20_000;
const RETRY_MS = 10 * 60_000;
/** A version manager's shim stays the same file through an upgrade, so the version is asked for this often. */
const VERSION_MS = HOUR_MS;
/** Raised when a list that was kept earlier lacks something that a choice depends on. */
const FORM = 2;

export interface EngineProgram {
  name: string;
  argv: string[];
}

export interface Catalogue {
  models: Listed[];
  version: string;
  /** The account is known to pay by the token, so no model is extra to it. */
  isMetered?: boolean;
  /** Why the last listing failed. The models are then those from before. */
  failure: string | null;
  /** What joined or left in this very rebuild. */
  news?: string;
}

interface Kept extends Catalogue {
  stamp: string;
  listedAt: number;
  checkedAt: number;
}

export interface Freshness {
  ttlHours: number;
  /** `kept` starts no program and sends no request; `anew` does so whatever is kept. */
  look: "kept" | "due" | "anew";
}

/** Changes with an upgrade, and costs no process. */
function stampOf(path: string): string {
  const { size, mtime, ino } = Deno.statSync(path);
  return `${Deno.realPathSync(path)} ${size} ${mtime?.getTime()} ${ino}`;
}

async function ask(context: Context, { argv }: EngineProgram, args: string[], input?: string) {
  const { CLAUDECODE: _session, OAH_STAGE: _stage, ...env } = context.env;
  // The list is shared by all projects, so no project's settings may shape it.
  const cwd = env.HOME || env.USERPROFILE || context.cwd;
  const { ok, ended, code, stdout } = await captureProgram(context, {
    argv: [...argv, ...args],
    cwd,
    env,
    input,
    totalMs: LISTING_MS,
  });
  const how = ended === "timeout" ? `did not answer in ${duration(LISTING_MS)}` : `exited with ${code}`;
  return { stdout, failure: ok ? null : `it ${how}` };
}

async function list(
  context: Context,
  program: EngineProgram,
  listing: Listing,
): Promise<Pick<Catalogue, "models" | "isMetered"> | string> {
  const { stdout, failure } = await ask(context, program, listing.args, listing.input);
  if (failure) return failure;
  try {
    const models = listing.read(stdout);
    return models.length > 0 ? { models, isMetered: listing.isMetered?.(stdout) } : "its list is empty";
  } catch {
    return "its list is in a form that oah does not know";
  }
}

function newsOf(engine: string, before: Listed[], now: Listed[]): string | undefined {
  const [old, current] = [before, now].map((models) => new Set(models.map(({ id }) => id)));
  const say = (verb: string, ids: Set<string>) => ids.size > 0 ? [`${verb} ${[...ids].join(", ")}`] : [];
  const parts = [
    ...say("now lists", current!.difference(old!)),
    ...say("no longer lists", old!.difference(current!)),
  ];
  return before.length > 0 && parts.length > 0 ? `${engine} ${parts.join(", and ")}.` : undefined;
}

/** The models of an installed CLI, from the cache while that holds. Null for a command engine. */
export async function catalogueOf(
  context: Context,
  program: EngineProgram,
  { ttlHours, look }: Freshness,
): Promise<Catalogue | null> {
  const listing = LISTINGS.get(program.name);
  if (!listing) return null;
  const variables = Object.entries(context.env).filter(([name]) => listing.variables.test(name)).sort();
  const payers = Object.keys(context.env).filter((name) => context.env[name] && listing.payers?.test(name));
  const digest = await digestOf(FORM, program.argv.slice(1), variables, payers.sort());
  const file = `${program.name}-${digest.slice(0, 12)}`;
  const kept = readCache<Kept>(context, file, "models");
  if (look === "kept") return kept ?? { models: [], version: "", failure: null };
  const stamp = stampOf(program.argv[0]!);
  // A sign-in changes without a trace that oah could see, and a plan may have taken the place of a key.
  const isDoubtful = kept?.isMetered && payers.length === 0 && kept.models.some(({ extra }) => extra);
  const holds = look === "due" && kept?.stamp === stamp && !isDoubtful &&
    isFresh(kept.listedAt, kept.failure ? RETRY_MS : ttlHours * HOUR_MS);
  if (holds && isFresh(kept.checkedAt, VERSION_MS)) return kept;

  const asked = await ask(context, program, ["--version"]);
  const version = asked.failure ? "" : oneLine(asked.stdout).slice(0, 80);
  if (holds && version === kept.version) {
    tryWriteCache(context, file, { ...kept, checkedAt: Date.now() });
    return kept;
  }
  const listed = asked.failure ?? await list(context, program, listing);
  const before = kept?.models ?? [];
  const catalogue = typeof listed === "string"
    ? { models: before, isMetered: kept?.isMetered && !isDoubtful, version, failure: listed }
    : { ...listed, version, failure: null };
  tryWriteCache(context, file, { ...catalogue, stamp, listedAt: Date.now(), checkedAt: Date.now() });
  return { ...catalogue, news: newsOf(program.name, before, catalogue.models) };
}
