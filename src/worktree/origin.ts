import { parseConfig } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import type { Change, Git } from "../platform/git.ts";
import { CONFIG_FILE, INIT_FILES, isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import {
  fetchDefault,
  fetchTarget,
  findTarget,
  listRemotes,
  type Target,
  targetName,
  targetRef,
  USUAL_BRANCHES,
} from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { readRuleFile } from "../platform/site.ts";
import { readStatus, type Status, takeSnapshot } from "../platform/snapshot.ts";
import { capped, count } from "../platform/text.ts";
import { contentAt, contentOf } from "../task/content.ts";
import type { Kept, Origin } from "../task/events.ts";
import { checkTaskName } from "../task/task.ts";
import { cornerOf } from "./corner.ts";
import { changedByInit, loadRules } from "./init_files.ts";
import { isRebasing } from "./pending.ts";
import { innerPath, surroundingsIn } from "./surroundings.ts";

interface Wish {
  name: string;
  request: string | null;
  /** `worktree` and `here` are the two ways of `oah run`; `manual` joins the checkout as it is, offline. */
  place: "worktree" | "here" | "manual";
  base?: string;
  /** The checkout's commits and edits come in later, so they are not said to be left out. */
  adopts?: boolean;
}

export function keep(changes: Change[], tree: string): Kept {
  return Object.fromEntries(changes.map(({ path, blob }) => [path, { blob, tree }]));
}

/** `--base origin/release` means that branch in both senses: start from it, and land on it. */
async function remoteBranch(git: Git, revision: string): Promise<Target | null> {
  const remote = (await listRemotes(git)).find((name) => revision.startsWith(`${name}/`));
  const branch = revision.slice((remote?.length ?? 0) + 1);
  return remote && branch !== "HEAD" && !/[~^@:]/.test(branch) ? { remote, branch } : null;
}

/** `leftOut` is the checkout, where its commits and edits are no part of the task. */
async function remarksOn(
  git: Git,
  { base, start, target, rules }: Pick<Origin, "base" | "start" | "target" | "rules">,
  leftOut: Status | null,
) {
  const edits = leftOut?.dirty ?? [];
  const commits = async (from: string, to: string) =>
    from === to ? 0 : Number(await git.run(["rev-list", "--count", `${from}..${to}`]));
  const [along, ahead] = await Promise.all([
    commits(base, start),
    leftOut ? commits(start, leftOut.head!) : 0,
  ]);
  return [
    along > 0 &&
    `Going in too, and reviewed with the task: ${count(along, "commit")} not yet on ${targetName(target)}.`,
    ahead > 0 && `Left out: ${count(ahead, "commit")} on ${leftOut?.branch ?? "your detached head"}. ` +
      "To build on them, discard this task and run again with --base HEAD or --here.",
    edits.length > 0 && `Left out: your uncommitted edits to ${capped(edits, 4).join(", ")}.`,
    rules.fromCheckout && !rules.isPrivate &&
    "The base has no oah config yet, so the files from `oah init` judge this task, and go in as a commit of their own.",
  ].filter((remark) => remark !== false);
}

/** Works out where a new task starts, works and lands. It changes nothing but the remote-tracking branch. */
export async function findOrigin(session: Session, wish: Wish): Promise<Origin> {
  const { git, root } = session;
  const name = checkTaskName(wish.name);
  const own = wish.place === "worktree";
  const local = readRuleFile(git, CONFIG_FILE);
  const { preflight, worktree: { setup } } = parseConfig(local);
  // In a large checkout this takes a while, so the target is fetched meanwhile.
  const looking = readStatus(git);
  looking.catch(() => {});
  const [last, named] = await Promise.all([
    git.commitOf("HEAD"),
    wish.base ? remoteBranch(git, wish.base) : null,
  ]);
  const head = last ?? refuse("OAH_NO_COMMITS", "This repository has no commit yet.");
  const isOffline = wish.place === "manual" || session.offline === true;
  const known = named ?? await findTarget(git, preflight, isOffline);
  const { target, tip } = isOffline
    ? { target: known, tip: await git.commitOf(targetRef(known)) ?? head }
    : named
    ? { target: named, tip: await fetchTarget(git, named, preflight.fetch_timeout) }
    : await fetchDefault(git, known, preflight);
  const start = !own ? head : !wish.base || named ? tip : await git.commitOf(wish.base) ??
    refuse("OAH_BASE_INVALID", `--base ${wish.base} names no commit.`);
  const base = start === tip ? tip : await git.ask(["merge-base", start, tip]) ??
    refuse("OAH_BASE_INVALID", `${wish.base ?? "HEAD"} shares no history with ${targetName(target)}.`);
  const [rules, inherited, status] = await Promise.all([
    loadRules(git, base, root),
    git.changes(base, start),
    looking,
  ]);

  const inits = rules.fromCheckout && !rules.isPrivate
    ? [...INIT_FILES, ...await changedByInit(git, status)]
    : [];
  const isInits = (path: string) => inits.includes(path);
  const edits = status.dirty.filter((path) => !isInits(path) && !isWithin(`${TASKS_FOLDER}/${name}`, path));
  if (wish.place === "here" && isRebasing(root)) {
    refuse("OAH_REBASE_IN_PROGRESS", `A rebase is under way in ${root}.`, {
      next: "Finish it, or leave out --here.",
    });
  }
  if (wish.place === "here" && (edits.length > 0 || status.branch === null)) {
    refuse("OAH_CHECKOUT_DIRTY", "--here needs a branch with nothing uncommitted.", {
      details: capped(edits),
    });
  }
  const snapshot = own ? null : await takeSnapshot(git);
  const initFiles = snapshot
    ? (await git.changes(base, snapshot.tree)).filter(({ path }) => isInits(path))
    : [];
  const texts = [wish.request, ...setup];
  const inner = own &&
    innerPath(await surroundingsIn(session, { checkout: root, folder: root, tree: head, texts }));
  return {
    name,
    request: wish.request,
    own,
    checkout: root,
    worktree: own ? `${await cornerOf(session)}/worktrees/${name}${inner}` : root,
    branch: own ? `oah/${name}` : wish.place === "here" ? status.branch : null,
    target,
    ...named && !USUAL_BRANCHES.includes(named.branch) && { isTargetNamed: true },
    base,
    start,
    rules,
    settings: local ?? rules.config,
    kept: { ...keep(inherited, start), ...keep(initFiles, snapshot?.tree ?? start) },
    content: snapshot && edits.length === 0 ? await contentOf(git, snapshot) : await contentAt(git, start),
    remarks: [
      ...await remarksOn(
        git,
        { base, start, target, rules },
        own && !wish.adopts ? { ...status, dirty: status.dirty.filter((path) => !isInits(path)) } : null,
      ),
      ...session.offline && target.remote
        ? [`${targetName(target)} was not fetched (--offline), so it may have moved.`]
        : [],
    ],
  };
}
