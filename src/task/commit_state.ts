// What decides whether the next commit amends the last one, and what it then says.
import type { Kept, Origin, TaskEvent } from "./events.ts";
import { readReply } from "./reply.ts";
import { isUsers } from "./review_state.ts";
import type { TaskState } from "./state.ts";

export interface Wording {
  subject: string;
  body: string;
  /** `planKey` of the plan that it was made from. Null where it describes a correction. */
  plan: string | null;
}

export interface CommitState {
  /** oah's last commit, until the branch is pushed. Corrections amend it. */
  open: (Wording & { head: string }) | null;
  /** Every commit that oah made. */
  made: string[];
  /** Since the last commit: a worker's words for the next one, and the reviewer's findings that were corrected. */
  proposed: string | null;
  corrected: string[];
  /** The first paragraph of what a worker said of its change. */
  account: string;
  /** `init`'s files, as `init` wrote them, that are in no commit yet. */
  initFiles: Kept;
}

export function noCommits({ rules, kept, start }: Origin): CommitState {
  // In the user's own checkout, all that is kept and in no commit is `init`'s.
  const initFiles = Object.entries(rules.fromCheckout ? kept : {}).filter(([, { tree }]) => tree !== start);
  return {
    open: null,
    made: [],
    proposed: null,
    corrected: [],
    account: "",
    initFiles: Object.fromEntries(initFiles),
  };
}

export const planKey = ({ accepted }: TaskState): string => `${accepted?.digest} ${accepted?.title}`;

/** Whether `head` is a commit made for the task. Not so once those were squashed back into the worktree. */
export const hasCommits = ({ base, start }: TaskState, head: string): boolean =>
  head !== base && head !== start;

/** Whether a worker's change will be a commit of its own, on top of one that is pushed or is a person's. */
export const goesOnTop = (state: TaskState, head: string): boolean =>
  hasCommits(state, head) && state.commit.open?.head !== head;

export function updateCommits({ commit, openCall, openCommand, syncing }: TaskState, event: TaskEvent): void {
  if (event.type === "call-finished" && openCall?.before && !event.end.failure) {
    const { purpose } = openCall;
    const { subject, account } = readReply(event.end.reply);
    commit.proposed ??= subject;
    commit.account ||= account.split("\n\n")[0]!;
    if (purpose.kind === "fix") commit.corrected.push(...purpose.findings.filter((id) => !isUsers(id)));
  } else if (event.type === "committed") {
    const { head } = event;
    const wording = head === openCommand?.before.head ? undefined : openCommand?.wording;
    if (wording) commit.made.push(head);
    Object.assign(commit, {
      open: wording ? { ...wording, head } : null,
      proposed: null,
      corrected: [],
      account: "",
      initFiles: {},
    });
  } else if (event.type === "prepared") Object.assign(commit.initFiles, event.initFiles);
  else if (event.type === "based") {
    if (!event.rules.fromCheckout) commit.initFiles = {};
    if (commit.open && event.head && syncing?.head === commit.open.head) commit.open.head = event.head;
  } else if (event.type === "pushed") commit.open = null;
}
