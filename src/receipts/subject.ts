// What there is to know of a change from git alone: no store, no worktree and no task of this clone's.
import { type Gate, parseLedger } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { listCommitted } from "../platform/committed.ts";
import { type Checked, checked, refuse } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";
import { ledgerFile, packetFile, TASKS_FOLDER } from "../platform/paths.ts";
import { shortSha, unique } from "../platform/text.ts";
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
  /** The tasks whose packets the change adds, and the receipt's. */
  tasks: CommittedTask[];
  receipt: Receipt | null;
  /** Why each other receipt on the head does not count. */
  ignored: string[];
}

export async function paperworkAt(git: Git, commit: string, name: string): Promise<Paperwork> {
  const read = async (path: string, missing: "OAH_PACKET_MISSING" | "OAH_GATES_MISSING") =>
    await git.showText(commit, path) ?? refuse(missing, `${shortSha(commit)} has no ${path}.`);
  const packet = await parsePacket(await read(packetFile(checkTaskName(name)), "OAH_PACKET_MISSING"), name);
  const ledger = await read(ledgerFile(name), "OAH_GATES_MISSING");
  return { packet, ledger, gates: await parseLedger(ledger, ledgerFile(name), false) };
}

/** The tasks that have a packet in `head`, and had none in `fork`. */
async function tasksAdded(git: Git, fork: string, head: string): Promise<string[]> {
  const namesAt = async (commit: string) =>
    (await listCommitted(git, commit, [TASKS_FOLDER])).flatMap(({ path }) => {
      const name = path.split("/")[2]!;
      return path === packetFile(name) ? name : [];
    });
  const [before, after] = await Promise.all([namesAt(fork), namesAt(head)]);
  return [...new Set(after).difference(new Set(before))];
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

/** A task that lies under the head, as in a stack or a merge queue, has its receipt on its own branch. */
async function statedOnBranch(git: Git, remote: string | null, name: string): Promise<ReceiptGate[]> {
  const tip = remote && await git.commitOf(`refs/remotes/${remote}/oah/${name}`);
  const { receipts } = tip ? await readReceipts(git, tip) : { receipts: [] };
  return decidingReceipt(receipts.filter(({ task }) => task === name))?.gates ?? [];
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
  if (added.length > MAX_TASKS) {
    refuse("OAH_CI_TOO_MANY_TASKS", `The change adds ${added.length} tasks; the most is ${MAX_TASKS}.`);
  }
  const [covering, ignored]: [Receipt[], string[]] = [[], [...read.ignored]];
  for (const each of read.receipts) {
    if (await git.contains(fork, each.base)) covering.push(each);
    else ignored.push(`it covers only the commits after ${shortSha(each.base)}`);
  }
  const receipt = decidingReceipt(covering);
  const tasks: CommittedTask[] = [];
  for (const name of unique([...receipt ? [receipt.task] : [], ...added])) {
    tasks.push({
      name,
      paperwork: await checked(() => paperworkAt(git, head, name)),
      stated: name === receipt?.task ? receipt.gates : await statedOnBranch(git, remote, name),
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
