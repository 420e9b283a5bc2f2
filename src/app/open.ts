import { findEngine } from "../engines/engine.ts";
import { standingGates } from "../gates/status.ts";
import { pinnedUnlazy } from "../gates/unlazy.ts";
import { refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import type { ModeStart } from "../loop/mode.ts";
import { oah } from "../platform/advice.ts";
import { parseConfig, STAGES } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import { exists, MAX_INPUT_BYTES } from "../platform/files.ts";
import { INIT_FILES, TASKS_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { masker } from "../platform/secrets.ts";
import { readStatus } from "../platform/snapshot.ts";
import { capped, lastLines } from "../platform/text.ts";
import { tasksNamedIn } from "../task/authors.ts";
import type { Origin, TaskEvent } from "../task/events.ts";
import { refuseSecretIn } from "../task/exact_text.ts";
import { packetTemplate } from "../task/packet_template.ts";
import { checkTaskName, openTaskNames, Task } from "../task/task.ts";
import { changedByInit } from "../worktree/init_files.ts";
import { findOrigin } from "../worktree/origin.ts";
import { retireLanded } from "./clean/landed.ts";

const MAX_NAME_WORDS = 5;
/** How far back a landed task keeps its name from being used again. */
const RECENT_COMMITS = 200;
const FILLER = /^(a|an|the|please|to|of|for|in|on|and|that|so|is|it)$/;

export interface RunRequest {
  request: string;
  task?: string;
  base?: string;
  here?: boolean;
  yes?: boolean;
  modes?: ModeStart[];
  /** For a task that is made of the checkout's own work, and so needs no words. */
  adopts?: {
    /** For the task's name, where the user gave neither that nor words. */
    label: string;
    /** What is recorded of that work with the opening. It may refuse. */
    events(origin: Origin): Promise<TaskEvent[]>;
  };
}

export function nameFor(request: string): string {
  const words = request.normalize("NFKD").replace(/\p{M}|['’]/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = words.filter((word) => !FILLER.test(word)).slice(0, MAX_NAME_WORDS).join("-").slice(0, 40)
    .replace(/-$/, "");
  return /^((con|prn|aux|nul|com\d|lpt\d|\d*))$/.test(name) ? `task${name && `-${name}`}` : name;
}

/** A name that only ever held a lease may be used again. */
const isTaken = (task: Task): boolean => task.exists && task.state.ending?.how !== "released";

/** Everything that can be known to be wrong is refused here, before an engine is paid. */
export async function checkReadiness(session: Session, origin: Origin): Promise<void> {
  const { rules } = origin;
  const identity = session.git.attempt(["var", "GIT_COMMITTER_IDENT"]);
  const settings = parseConfig(origin.settings);
  if (parseConfig(rules.config).gates.runner === "unlazy") await pinnedUnlazy(session);
  for (const stage of STAGES) findEngine(settings, settings.stages[stage], { ...session, cwd: session.root });
  await standingGates(origin);
  if (rules.policy !== null) (await import("../policy/policy.ts")).parsePolicy(rules.policy);
  const { ok, stderr } = await identity;
  if (!ok) {
    refuse("OAH_GIT_IDENTITY", "git does not know who you are, so oah could not commit.", {
      details: lastLines(stderr, 1),
    });
  }
  const sharing = origin.own
    ? undefined
    : openTaskNames(session).find((name) => new Task(session, name).state.worktree === session.root);
  if (sharing) {
    refuse("OAH_CHECKOUT_DIRTY", `--here needs this checkout to itself, but ${sharing} is open in it.`, {
      next: oah`status ${sharing}`,
    });
  }
}

/** A teammate's landed task, or a branch of the user's, may have the name already. */
async function isUsedInGit(session: Session, { name, own, start, worktree }: Origin): Promise<boolean> {
  const [folder, branch, landed] = await Promise.all([
    session.git.run(["ls-tree", start, "--", `${TASKS_FOLDER}/${name}`]),
    own ? session.git.commitOf(`refs/heads/oah/${name}`) : null,
    tasksNamedIn(session.git, `-${RECENT_COMMITS}`, start),
  ]);
  return folder !== "" || branch !== null || landed.has(name) ||
    exists(own ? worktree : `${worktree}/${TASKS_FOLDER}/${name}`);
}

const placeInWish = (line: number): string => line === 1 ? "The task's name" : "The command";

/** Opens the task for one request. Nothing is on disk until its first step. */
export async function openRun(session: Session, wish: RunRequest): Promise<Task> {
  refuseWorker(session);
  const [request, modes] = [wish.request.trim(), wish.modes ?? []];
  if (!request && !wish.adopts) {
    refuse("OAH_USAGE", "The request is empty.", { next: oah`run "what you want"` });
  }
  if (request.length > MAX_INPUT_BYTES) refuse("OAH_USAGE", "The request is larger than 1 MiB.");
  if (wish.here && wish.base) {
    refuse("OAH_USAGE", "--here works on the current branch, so it cannot take --base.");
  }
  const stem = wish.task ?? nameFor(masker(session.env)(request || wish.adopts!.label));
  for (let number = 1;; number++) {
    const task = new Task(session, checkTaskName(number === 1 ? stem : `${stem}-${number}`));
    if (!isTaken(task)) {
      const origin = await findOrigin(session, {
        name: task.name,
        request,
        place: wish.here ? "here" : "worktree",
        base: wish.base,
        adopts: wish.adopts !== undefined,
      });
      await refuseSecretIn(
        session,
        origin,
        [task.name, ...modes.flatMap(({ commands = [] }) => commands)].join("\n"),
        placeInWish,
      );
      const [used] = await Promise.all([
        isUsedInGit(session, origin),
        checkReadiness(session, origin),
        packetTemplate(session.git, origin),
      ]);
      const adopted = !used && await wish.adopts?.events(origin) || [];
      const opened = !used && session.store.transact(() => {
        if (isTaken(task)) return false;
        task.record(
          { type: "opened", origin },
          ...(wish.yes ? [{ type: "trusted" } as const] : []),
          ...modes.flatMap(({ events }) => events),
          ...adopted,
        );
        return true;
      });
      if (opened) {
        // The new worktree can then take their files over.
        await retireLanded(session);
        return task;
      }
    }
    if (wish.task) {
      const next = task.exists && !task.state.ending ? oah`resume ${task.name}` : undefined;
      refuse(
        "OAH_TASK_EXISTS",
        `The name ${stem} is taken by a task, a task folder or the branch oah/${stem}.`,
        { next },
      );
    }
  }
}

/**
 * The named task, which is opened in this checkout if it is new. `then` runs in the transaction that opens
 * it, so that a refusal leaves no task behind. `around` may do more before and after that transaction.
 */
export async function joinTask<T>(
  session: Session,
  name: string,
  then: (task: Task) => T,
  around: (origin: Origin, join: () => T) => T | Promise<T> = (_, join) => join(),
): Promise<T> {
  const task = new Task(session, checkTaskName(name));
  const origin = isTaken(task) ? null : await findOrigin(session, { name, request: null, place: "manual" });
  if (origin) await refuseSecretIn(session, origin, name, placeInWish);
  else refuseIfEnded(task);
  return await around(origin ?? task.state, () =>
    session.store.transact(() => {
      if (origin && !isTaken(task)) task.record({ type: "opened", origin });
      refuseIfEnded(task);
      return then(task);
    }));
}

/** An empty repository has no base to branch from. This gives it one, with none of the user's files in it. */
export async function makeFirstCommit(session: Session): Promise<void> {
  refuseWorker(session);
  const status = await readStatus(session.git);
  if (status.head !== null) return;
  const inits = [...INIT_FILES, ...await changedByInit(session.git, status)];
  const files = status.dirty.filter((path) => !inits.includes(path));
  if (files.length > 0) {
    refuse(
      "OAH_NO_COMMITS",
      "This repository has files but no commit. Which of them belong in it is yours to say.",
      {
        details: capped(files, 6),
        next: 'git add -A && git commit -m "Initial commit"',
      },
    );
  }
  await session.git.run(["commit", "--quiet", "--allow-empty", "--only", "--message=Initial commit"]);
}
