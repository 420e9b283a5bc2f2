// What there is to know of a change from git alone: no store, no worktree and no task of this clone's.
import { type Gate, parseLedger } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { advise, oah } from "../platform/advice.ts";
import { listCommitted } from "../platform/committed.ts";
import { type Checked, checked, refuse } from "../platform/errors.ts";
import { checkText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { ledgerFile, packetFile, TASKS_FOLDER } from "../platform/paths.ts";
import { among, shortSha, unique } from "../platform/text.ts";
import { tasksNamedIn } from "../task/authors.ts";
import { contentAt } from "../task/content.ts";
import type { Rules } from "../task/events.ts";
import { type Packet, parsePacket } from "../task/packet.ts";
import { checkTaskName } from "../task/task.ts";
import { rulesAt } from "../worktree/init_files.ts";
import { readReceipts } from "./notes.ts";
import { decidingReceipt } from "./proof.ts";
import type { Receipt, ReceiptGate } from "./receipt.ts";

const MAX_TASKS = 200;

export interface Paperwork {
  packet: Packet;
  ledger: string;
  gates: Gate[];
}

interface CommittedTask {
  name: string;
  paperwork: Checked<Paperwork>;
  /** What its author last said of its gates. */
  stated: ReceiptGate[];
}

export interface CommitSubject extends CommitRange {
  rules: Rules;
  standing: Gate[];
  paths: string[];
  content: string;
  /** The receipt's task, and the others that the change brings. */
  tasks: CommittedTask[];
  receipt: Receipt | null;
  /** Why each other receipt on the head does not count. */
  ignored: string[];
}

/** From the commit, or else from the task's receipt. */
export async function paperworkAt(
  git: Git,
  commit: string,
  name: string,
  receipt: Receipt | null,
): Promise<Paperwork> {
  const [packetPath, ledgerPath] = [packetFile(checkTaskName(name)), ledgerFile(name)];
  const read = async (path: string, sent?: string) =>
    await git.showText(commit, path) ?? (sent === undefined ? null : checkText(sent, path));
  const text = await read(packetPath, receipt?.paperwork?.packet) ??
    refuse(
      receipt ? "OAH_PACKET_MISSING" : "OAH_RECEIPT_MISSING",
      `The packet of ${name} is neither in ${shortSha(commit)} nor in a receipt.`,
      {
        next: advise(
          oah`pr ${name}`.after("Whoever made the task publishes its receipt with:"),
          oah`adopt`.after("Or check the branch out, and make it a task of your own:"),
        ),
      },
    );
  const packet = await parsePacket(text, name);
  const ledger = await read(ledgerPath, receipt?.paperwork?.ledger) ??
    refuse("OAH_GATES_MISSING", `${shortSha(commit)} has no ${ledgerPath}.`);
  return { packet, ledger, gates: await parseLedger(ledger, ledgerPath, false) };
}

/** Whether the history of `tip` has the task whose branch is at `head`: as it is, squashed or rebased. */
export async function holdsTask(git: Git, name: string, tip: string, head: string): Promise<boolean> {
  if (await git.show(tip, packetFile(name)) !== null) return true;
  return (await tasksNamedIn(git, ...await git.contains(tip, head) ? ["-200", head] : [`${head}..${tip}`]))
    .has(name);
}

/** The tasks that the change brings, by a packet that it adds or a commit's trailer. `commit` is the newest that names it. */
async function tasksAdded(git: Git, fork: string, head: string): Promise<Map<string, string>> {
  const namesAt = async (commit: string) =>
    (await listCommitted(git, commit, [TASKS_FOLDER])).flatMap(({ path }) => {
      const name = path.split("/")[2]!;
      return path === packetFile(name) ? name : [];
    });
  const [before, after, named] = await Promise.all([
    namesAt(fork),
    namesAt(head),
    tasksNamedIn(git, `${fork}..${head}`),
  ]);
  const isOld = among(before);
  return new Map(
    unique([...after, ...named.keys()]).filter((name) => !isOld(name)).map((
      name,
    ) => [name, named.get(name) ?? head]),
  );
}

/** Where the base has no config, the change brings its own, with its gates. The policy is always the base's. */
async function rulesFor(git: Git, { base, head }: CommitRange): Promise<Rules> {
  const rules = await rulesAt(git, base);
  const brought = rules.config === null ? await rulesAt(git, head) : null;
  return !brought?.config ? rules : {
    config: brought.config,
    gates: rules.gates ?? brought.gates,
    policy: rules.policy,
    fromCheckout: true,
  };
}

async function receiptOn(git: Git, commit: string | null, name: string): Promise<Receipt | null> {
  const { receipts } = commit ? await readReceipts(git, commit) : { receipts: [] };
  return decidingReceipt(receipts.filter(({ task }) => task === name));
}

/** Reads the receipts as last fetched. */
export async function readSubject(
  git: Git,
  remote: string | null,
  range: CommitRange,
): Promise<CommitSubject> {
  const { base, fork, head } = range;
  const [rules, changes, content, added, read] = await Promise.all([
    rulesFor(git, range),
    git.changes(fork, head),
    contentAt(git, head),
    tasksAdded(git, fork, head),
    readReceipts(git, head),
  ]);
  if (added.size > MAX_TASKS) {
    refuse("OAH_CI_TOO_MANY_TASKS", `The change adds ${added.size} tasks; the most is ${MAX_TASKS}.`);
  }
  const [covering, ignored]: [Receipt[], string[]] = [[], [...read.ignored]];
  for (const each of read.receipts) {
    if (await git.contains(fork, each.base)) covering.push(each);
    else ignored.push(`it covers only the commits after ${shortSha(each.base)}`);
  }
  const receipt = decidingReceipt(covering);
  const tasks: CommittedTask[] = [];
  for (const name of unique([...receipt ? [receipt.task] : [], ...added.keys()])) {
    // A task that lies under the head, as in a stack or a merge queue, has its receipt on its own branch.
    const own = name === receipt?.task
      ? receipt
      : await receiptOn(git, remote && await git.commitOf(`refs/remotes/${remote}/oah/${name}`), name);
    const withPacket = own ?? await receiptOn(git, added.get(name)!, name);
    tasks.push({
      name,
      paperwork: await checked(() => paperworkAt(git, head, name, withPacket)),
      stated: own?.gates ?? [],
    });
  }
  const standing = await standingGates({ rules, base });
  const paths = changes.map(({ path }) => path);
  return { ...range, rules, standing, paths, content, tasks, receipt, ignored: unique(ignored) };
}

export interface CommitRange {
  /** The commit whose rules judge. */
  base: string;
  /** The last commit that both share. The change is everything from here to the head. */
  fork: string;
  head: string;
}
