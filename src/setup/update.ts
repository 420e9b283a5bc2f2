import * as v from "valibot";
import { findEngine } from "../engines/engine.ts";
import { UNLAZY_PIN } from "../gates/unlazy.ts";
import { refuseWorker } from "../loop/control.ts";
import { updateLock, updateRecord } from "../loop/updates.ts";
import { BUILT_IN_ENGINES, type Config, parseConfig, readConfig } from "../platform/config.ts";
import { type Context, sleep } from "../platform/context.ts";
import { checked, refuse } from "../platform/errors.ts";
import { readText, writeText } from "../platform/files.ts";
import { isLocked, tryLock } from "../platform/locks.ts";
import type { Session } from "../platform/repository.ts";
import { readJson } from "../platform/schema.ts";
import { masker } from "../platform/secrets.ts";
import { shortSha } from "../platform/text.ts";
import { applyChanges, planChanges, type Planned } from "./changes.ts";
import { isGlobal, isProject, type SetupTarget } from "./draft.ts";
import { updateSkills } from "./skills.ts";
import { partsOf, STEPS } from "./steps.ts";
import { whyFailed } from "./tool_findings.ts";
import { probe, versionIn } from "./tools.ts";
import { isOwnClone, pinUnlazy, unlazyCommit } from "./unlazy.ts";
import { workOnMachine } from "./work.ts";

const outcome = v.object({
  name: v.string(),
  /** From the versions alone. `unverified`: the command succeeded, but a version could not be read. */
  result: v.picklist(["updated", "current", "unverified", "needs-confirmation", "failed"]),
  before: v.nullable(v.string()),
  after: v.nullable(v.string()),
  why: v.nullable(v.string()),
});
const pass = v.object({ at: v.string(), results: v.array(outcome) });
export type UpdateResult = v.InferOutput<typeof outcome>;
type Pass = v.InferOutput<typeof pass>;

interface Updatable {
  name: string;
  version(): Promise<string | null>;
  /** Resolves to why it failed, or null. */
  update(): Promise<string | null>;
}

/** The command that started an unattended update is still letting go of its task. */
const SETTLE = { tries: 15, ms: 200 };

async function updatables(place: SetupTarget, config: Config): Promise<Updatable[]> {
  const engines = await Promise.all(
    BUILT_IN_ENGINES.map((name) => checked(() => findEngine(config, name, place))),
  );
  const unlazy: Updatable = {
    name: "unlazy",
    version: () => unlazyCommit(place).then((commit) => commit && shortSha(commit)),
    update: async () => (await unlazyCommit(place) === UNLAZY_PIN || await pinUnlazy(place), null),
  };
  return [
    ...engines.flatMap(({ value }) => value ?? []).map(({ name, argv }): Updatable => ({
      name,
      version: () => probe(place, [...argv, "--version"]).then(versionIn),
      update: async () => {
        const result = await probe(place, [...argv, "update"], config.updates.timeout_seconds * 1000);
        return result.ok ? null : whyFailed(result);
      },
    })),
    ...(isOwnClone(place) ? [unlazy] : []),
  ];
}

async function updateOne(context: Context, { name, version, update }: Updatable): Promise<UpdateResult> {
  context.report({ kind: "doing", text: `updating ${name}` });
  const before = await version();
  const { value, problem } = await checked(update);
  context.signal.throwIfAborted();
  const after = await version();
  const why = value ?? problem?.message ?? (before && !after ? "it no longer starts" : null);
  const result = why ? "failed" : !before || !after ? "unverified" : before === after ? "current" : "updated";
  return { name, result, before, after, why: why && masker(context.env)(why) };
}

/** A third party's skill is only looked at: its pin moves when the user names it. */
async function skillOutcomes(place: SetupTarget, global: boolean): Promise<UpdateResult[]> {
  const { value, problem } = await checked(() => updateSkills(place, [], { global }));
  const where = global ? " (home folder)" : "";
  const unversioned = { name: `oah's skills${where}`, before: null, after: null };
  if (problem) return [{ ...unversioned, result: "failed", why: problem.message }];
  const isChanged = value.own.some(({ action }) => action !== "keep");
  return [
    ...(value.own.length > 0
      ? [{ ...unversioned, result: isChanged ? "updated" : "current", why: null } as const]
      : []),
    ...value.pinned.map(({ name, from, result, problem }): UpdateResult => ({
      name: `skill ${name}${where}`,
      result: result === "available" ? "needs-confirmation" : result,
      before: from && shortSha(from),
      after: from && shortSha(from),
      why: result === "available"
        ? `oah skills update ${name}${global ? " --global" : ""}`
        : problem?.message ?? null,
    })),
  ];
}

const configAt = (place: SetupTarget) => isProject(place) ? readConfig(place.git) : parseConfig(null);

export async function updatableNames(place: SetupTarget): Promise<string[]> {
  return [...(await updatables(place, configAt(place))).map(({ name }) => name), "installed skills"];
}

/** One pass over the tools, while no task on this machine is at work. Tasks that start meanwhile wait for it. */
export async function updateTools(place: SetupTarget, unattended = false): Promise<Pass> {
  refuseWorker(place);
  const config = configAt(place);
  using _lock = tryLock(updateLock(place)) ?? refuse("OAH_UPDATE_BUSY", "Another oah update is under way.");
  let work = await workOnMachine(place);
  for (let tries = 0; unattended && work.length > 0 && tries < SETTLE.tries; tries++) {
    await sleep(SETTLE.ms, place.signal);
    work = await workOnMachine(place);
  }
  if (work.length > 0) refuse("OAH_UPDATE_DEFERRED", "Nothing is updated under a task:", { details: work });
  const results: UpdateResult[] = [];
  for (const each of await updatables(place, config)) results.push(await updateOne(place, each));
  // Nobody expects their checkout to change by itself.
  if (isProject(place) && !unattended) results.push(...await skillOutcomes(place, false));
  results.push(...await skillOutcomes(place, true));
  const done = { at: new Date().toISOString(), results };
  writeText(updateRecord(place), JSON.stringify(done));
  return done;
}

/** Brings oah's own parts in the project up to this version. What is missing or edited stays so. */
export async function refreshProject(session: Session, dryRun = false): Promise<Planned[]> {
  const all = await Promise.all(
    Object.values(STEPS).map((step) =>
      checked(async () => {
        const { changes } = await partsOf(session, step);
        const isInUse = (await planChanges(session, changes)).some(({ state }) => state !== "missing");
        return !isInUse ? [] : dryRun ? changes : (await partsOf(session, step, { fresh: true })).changes;
      })
    ),
  );
  const changes = all.flatMap(({ value }) => value ?? []).filter((change) => !isGlobal(session, change));
  const outdated = (await planChanges(session, changes)).filter(({ state }) => state === "outdated");
  return await applyChanges(session, outdated.map(({ change }) => change), { dryRun });
}

export function updateStatus(
  place: SetupTarget,
): { automatic: boolean; running: boolean; last: Pass | null } {
  const [name, text] = [updateRecord(place), readText(updateRecord(place))];
  return {
    automatic: configAt(place).updates.after_finish,
    running: isLocked(updateLock(place)),
    last: text === null ? null : readJson(pass, { name, text, invalid: "OAH_JOURNAL_INVALID" }),
  };
}
