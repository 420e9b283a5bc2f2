// Tells the files that a person or a worker made from installed packages and build output, where git cannot. A file is
// a tool's only if both its place and its times say so. In doubt, it is somebody's.
import { basename, dirname } from "pathe";
import { isSameFile } from "../platform/aside.ts";
import { DRAFT_SUFFIX, exists, listFolder, lstat, streamFolder } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { memo } from "../platform/memo.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { among, unique } from "../platform/text.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Lane } from "../task/lane.ts";
import { markAccepted, withRequest } from "../task/packet.ts";
import type { Task } from "../task/task.ts";
import { holdsOneOf } from "./set_aside.ts";

/** Nobody writes these by hand. */
export const BY_PRODUCT = /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.DS_Store)$|\.(pyc|tsbuildinfo)$/;
/** Only tools fill these, also when a worker runs them. */
const PACKAGES =
  /(^|\/)(node_modules|[^/]*\.egg-info|\.(gradle|tox|pnpm-store|yarn\/(cache|unplugged)|husky\/_))$/;
/** A tool marks a folder as its own with one of these. */
const MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
/** These build into the `target` beside them. */
const MANIFESTS = ["Cargo.toml", "pom.xml", "build.sbt"];
/** Tools write here, but people use the same names. */
const OUTPUT_FOLDERS =
  `dist _?build out target obj bin/(Debug|Release) vendor deps Pods \\.?venv coverage htmlcov
  test-results playwright-report (__)?generated(__)? \\.[^/]*cache
  \\.(next|nuxt|output|svelte-kit|astro|angular|turbo|vite|nyc_output|dart_tool|terraform|build|bundle|yarn)`;
const OUTPUT = new RegExp(`(^|/)(${OUTPUT_FOLDERS.split(/\s+/).join("|")})/`);
const OUTPUT_FILE = /(\.(o|class|lock|coverage|eslintcache|pnp\.[^/]+)|-lock\.(json|yaml))$/;
/** Files get their times from a clock that moves in ticks. */
const FILE_CLOCK_LAG_MS = 12;
const SECOND_MS = 1000;

const ENDS = new Set<TaskEvent["type"]>([
  "set-up",
  "check-ended",
  "committed",
  "commit-failed",
  "command-ended",
]);

interface Span {
  what: "setup" | "check" | "commit" | "call";
  from: number;
  to: number;
}

type Timed = TaskEvent & { at: number };

/** The events of the task's own line of work, or of the lane's, and each time that another process took over. */
function historyOf(task: Task): Timed[] {
  const lane = (task as Partial<Lane>).id;
  return [...task.session.store.history<TaskEvent>(task.name)].flatMap((each): Timed[] => {
    if (each.type === "in-lane") return each.lane === lane ? [{ ...each.event, at: each.at }] : [];
    return lane === undefined || each.type === "took-over" ? [each] : [];
  });
}

/** When set-up, checks, commits and calls ran. One that a crash left open has no known end, and does not count. */
export function spansIn(events: Timed[]): Span[] {
  const spans: Span[] = [];
  let [command, call, setUp]: (Omit<Span, "to"> | null)[] = [];
  const end = (open: typeof call, at: number) => {
    if (open) spans.push({ what: open.what, from: open.from - FILE_CLOCK_LAG_MS, to: at + 1 });
    return null;
  };
  for (const event of events) {
    if (event.type === "took-over") command = call = setUp = null;
    else if (event.type === "call-started") call = { what: "call", from: event.at };
    else if (event.type === "call-finished") call = end(call, event.at);
    else if (event.type === "set-up-started") setUp = { what: "setup", from: event.at };
    else if (event.type === "set-up" && setUp) setUp = end(setUp, event.at);
    else if (ENDS.has(event.type)) command = end(command, event.at);
    else if (event.type === "command-started") {
      const { what } = event.command;
      command = what === "setup" || what === "check" || what === "commit" ? { what, from: event.at } : null;
    }
  }
  return spans;
}

/** The texts of the packet or the ledger that the store has too. */
export function draftsOf(task: Task, path: string): string[] {
  if (path !== packetFile(task.name) && path !== ledgerFile(task.name)) return [];
  const { accepted, ledger, said } = task.state;
  const drafts = historyOf(task).flatMap((event) => {
    const draft = event.type === "revised" ? event.revision : event.type === "drafted" ? event : null;
    return draft ? [draft.packet, markAccepted(draft.packet), draft.ledger] : [];
  });
  return [
    ...drafts,
    ...accepted ? [accepted.packet, withRequest(accepted.packet, said)] : [],
    ...ledger ? [ledger.text] : [],
  ];
}

/** A file's times. */
export interface Times {
  /** Null where the system does not keep it. */
  bornAt: number | null;
  writtenAt: number;
  /** Changes also when it is moved or unpacked. Deno gives it in whole seconds. */
  changedAt: number;
}

/** Whether a file was both made and last written during the spans. `isTools` is for a place that only tools fill. */
export function isFromSpans(
  spans: Span[],
  { bornAt, writtenAt, changedAt }: Times,
  isTools: boolean,
): boolean {
  const counted = spans.filter(({ what }) => isTools || what !== "call");
  // A check that adds to somebody's file does not make it the check's.
  if (bornAt && bornAt < writtenAt && !counted.some(({ from, to }) => from <= bornAt && bornAt <= to)) {
    return false;
  }
  return counted.some(({ from, to }) => {
    if (changedAt > to || changedAt + SECOND_MS <= from) return false;
    if (writtenAt >= from) return writtenAt <= to;
    // An archive gives its files their old times. So does a person's `mv`, which may have been in the same second.
    return isTools ? writtenAt < from - SECOND_MS : from <= changedAt && changedAt + SECOND_MS <= to;
  });
}

/** Whether only tools fill a folder of the worktree, or one above it. */
function toolsFolders(worktree: string): (folder: string) => boolean {
  const holds = (folder: string, names: string[]) =>
    names.some((name) => exists(`${worktree}/${folder}/${name}`));
  const isTools: (folder: string) => boolean = memo(
    (folder) =>
      folder !== "." && (isTools(dirname(folder)) || PACKAGES.test(folder) || holds(folder, MARKS) ||
        (basename(folder) === "target" && holds(dirname(folder), MANIFESTS))),
    1000,
  );
  return isTools;
}

function fileJudge(task: Task): (path: string, info: Deno.FileInfo) => boolean {
  const { worktree, checkout, installed } = task.state;
  const spans = spansIn(historyOf(task));
  const [isInstalled, isToolsFolder] = [among(installed), toolsFolders(worktree)];
  const isMadeAgain = (path: string, { nlink, birthtime, mtime, ctime }: Deno.FileInfo): boolean => {
    const times = {
      bornAt: birthtime && Number(birthtime),
      writtenAt: Number(mtime),
      changedAt: Number(ctime ?? mtime),
    };
    // People correct a copied file such as `.env` just while a check is failing on it.
    if (isInstalled(path) && exists(`${checkout}/${path}`)) {
      return isFromSpans(spans.filter(({ what }) => what === "setup"), times, false);
    }
    // pnpm and uv link to a store of their own, and every other link changes the time.
    if (isToolsFolder(dirname(path))) return (nlink ?? 1) > 1 || isFromSpans(spans, times, true);
    return (OUTPUT.test(path) || OUTPUT_FILE.test(path)) && isFromSpans(spans, times, false);
  };
  return (path, info) =>
    !isMadeAgain(path, info) && !isSameFile(`${worktree}/${path}`, `${checkout}/${path}`) &&
    !holdsOneOf(task, path, draftsOf(task, path));
}

/** What is somebody's among these files and folders. A folder that holds nothing else is named whole. */
export async function handiworkAmong(task: Task, paths: string[]): Promise<string[]> {
  const { own, worktree } = task.state;
  // oah sets nothing up in the user's own checkout.
  if (!own || paths.length === 0) return paths;
  const isMade = fileJudge(task);
  const within = async (path: string): Promise<{ made: string[]; isMixed: boolean }> => {
    const info = lstat(`${worktree}/${path}`);
    if (!info || BY_PRODUCT.test(path) || path.endsWith(DRAFT_SUFFIX)) return { made: [], isMixed: false };
    if (!info.isDirectory) {
      const isKept = (info.isFile || info.isSymlink) && isMade(path, info);
      return { made: isKept ? [path] : [], isMixed: !isKept };
    }
    const made: string[] = [];
    let holdsOthers = false;
    for await (const { name } of streamFolder(`${worktree}/${path}`)) {
      const inner = await within(`${path}/${name}`);
      for (const each of inner.made) made.push(each);
      holdsOthers ||= inner.isMixed;
    }
    // Half a repository is of no use.
    const isMixed = holdsOthers && (made.length === 0 || basename(path) !== ".git");
    return { made: made.length > 0 && !isMixed ? [path] : made, isMixed };
  };
  const found: string[][] = [];
  for (const path of paths) found.push((await within(path.replace(/\/$/, ""))).made);
  return unique(found.flat());
}

/** The ignored files and folders that `pathspecs` match, or all of them. */
export async function listIgnored(git: Git, ...pathspecs: string[]): Promise<string[]> {
  const entries = splitNul(
    await git.run([
      ...["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"],
      ...pathspecs.length > 0 ? ["--", ...pathspecs] : ["--directory", "--no-empty-directory"],
    ]),
  );
  // git also lists a folder that merely holds nothing but ignored entries, just before those entries.
  return entries.filter((path, at) => !(path.endsWith("/") && entries[at + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ""));
}

async function ignoredWithSubmodules(git: Git): Promise<string[]> {
  const ignored = await listIgnored(git);
  if (!exists(`${git.cwd}/.gitmodules`)) return ignored;
  const links = splitNul(await git.run(["ls-files", "-z", "--stage"])).filter((each) =>
    each.startsWith("160000")
  );
  const inner = await Promise.all(links.map(async (entry) => {
    const path = entry.slice(entry.indexOf("\t") + 1);
    // git does not look into the folder of a submodule that is not checked out.
    const found = exists(`${git.cwd}/${path}/.git`)
      ? await ignoredWithSubmodules(git.at(`${git.cwd}/${path}`))
      : listFolder(`${git.cwd}/${path}`).map(({ name }) => name);
    return found.map((each) => `${path}/${each}`);
  }));
  return [...ignored, ...inner.flat()];
}

/** Somebody's files in the worktree that no snapshot shows, and those among `also`. */
export async function unseenHandiwork(task: Task, also: string[] = []): Promise<string[]> {
  const [ignored, { installed }] = [await ignoredWithSubmodules(task.git), task.state];
  const isInIgnored = (path: string) => ignored.some((folder) => path.startsWith(`${folder}/`));
  return handiworkAmong(
    task,
    unique([...ignored, ...[...installed, ...also].filter((path) => !isInIgnored(path))]),
  );
}
