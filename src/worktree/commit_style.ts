// How a project writes its commits, as far as its recent ones show.
import { type Git, splitNul } from "../platform/git.ts";
import { linesOf } from "../platform/text.ts";
import { SET_UP_BODY } from "../task/authors.ts";

const RECENT = 50;
/** Bots and tools word these, whatever the project's style is. */
const BY_TOOL = /\[bot\]/;
const BY_GIT = /^(Revert "|fixup!|squash!|v?\d+\.\d+\.\d+$)/;
const CONVENTIONAL = /^(feat|fix|chore|docs|refactor|test|build|ci|perf|style)(\([^)]*\))?!?: /;
const CHORE_TAG = /^\[(meta|chore|misc|tools|tooling|infra|build)\] /i;
const TICKET = /^(\[[A-Z][A-Z\d]+-\d+\]|[A-Z][A-Z\d]+-\d+):? /;

export interface RecentCommit {
  email: string;
  subject: string;
  isSignedOff: boolean;
}

/** The newest first, from a commit's id or else from the checkout, which may have no commit yet. */
export async function recentCommits(git: Git, from?: string): Promise<RecentCommit[]> {
  const args = [
    ...["log", "-z", `-${RECENT}`, "--no-merges", "--no-show-signature"],
    ...["--format=%ae%n%s%n%(trailers:key=Signed-off-by)", from ?? "HEAD", "--"],
  ];
  const listing = await (from ? git.remember(args) : git.ask(args));
  return splitNul(listing ?? "").flatMap((entry) => {
    const [email = "", subject = "", signOff = ""] = linesOf(entry);
    return BY_TOOL.test(email) || BY_GIT.test(subject) ? [] : { email, subject, isSignedOff: signOff !== "" };
  });
}

/** A sign-off is the user's own statement, so oah adds one only where they gave it on their last commit here. */
export async function signsOff(git: Git, recent: RecentCommit[]): Promise<boolean> {
  if (!recent.some(({ isSignedOff }) => isSignedOff)) return false;
  const own = /<(.*)>/.exec(await git.ask(["var", "GIT_AUTHOR_IDENT"]) ?? "")?.[1]?.toLowerCase();
  return recent.find(({ email }) => email.toLowerCase() === own)?.isSignedOff ?? false;
}

/** `beside` is the subject of the task that the commit goes in with. Its ticket is the only one that oah knows. */
export function setUpSubject(subjects: string[], beside = ""): string {
  const bare = [beside, ...subjects].filter(Boolean).map((subject) => subject.replace(TICKET, ""));
  const mostly = (pattern: RegExp) => 2 * bare.filter((each) => pattern.test(each)).length > bare.length;
  const isConventional = mostly(CONVENTIONAL) || CONVENTIONAL.test(beside.replace(TICKET, ""));
  const words = isConventional ? "chore: set up oah" : mostly(/^[a-z]/) ? "set up oah" : "Set up oah";
  const tag = mostly(/^\[/) ? bare.map((each) => CHORE_TAG.exec(each)?.[0]).find(Boolean) : null;
  return (TICKET.exec(beside)?.[0] ?? "") + (tag ? `${tag}set up oah` : words);
}

/** The message of the commit that holds what `oah init` wrote. */
export async function setUpMessage(git: Git, beside?: string, from?: string): Promise<string> {
  const recent = await recentCommits(git, from);
  const ident = await signsOff(git, recent) ? await git.run(["var", "GIT_COMMITTER_IDENT"]) : null;
  return [
    setUpSubject(recent.map(({ subject }) => subject), beside),
    SET_UP_BODY,
    ...ident ? [`Signed-off-by: ${ident.replace(/(?<=>)[^>]*$/, "")}`] : [],
  ].join("\n\n") + "\n";
}
