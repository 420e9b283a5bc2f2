// The facts of one issue. Looking changes nothing, here or on GitHub.
import type { TargetRules } from "../github/feedback/demands.ts";
import { type Feedback, readFeedback } from "../github/feedback/feedback.ts";
import { type GitHubReader, valueOf } from "../github/feedback/reader.ts";
import { isClean, resolvable } from "../github/feedback/resolving.ts";
import type { Thread } from "../github/feedback/threads.ts";
import type { Trust } from "../github/feedback/trust.ts";
import { listPulls, remoteBranchOf } from "../github/pulls.ts";
import type { Limits } from "../task/events.ts";
import { Task } from "../task/task.ts";
import type { Conversation } from "./conversation.ts";
import { type Issue, readTalk, whyIgnored } from "./issues.ts";
import { type IssueMove, nextMove, type Standing } from "./next_move.ts";

export interface Orders {
  label: string;
  /** Only this one. */
  issue: number | null;
  /** Of one pull request, before a collaborator is asked. */
  maxCorrections: number;
  limits: Partial<Limits>;
}

/** What holds for one pass over the issues. */
export interface FactoryPass extends Orders {
  github: GitHubReader;
  trust: Trust;
  /** The tip of the default branch. */
  targetRules: TargetRules;
}

export interface IssueView extends Pick<Standing, "talk" | "pull"> {
  issue: Issue;
  task: Task;
  feedback: Feedback | null;
  /** The threads to resolve now. */
  threads: Thread[];
  move: IssueMove;
}

/** One issue has one task name and so one branch, whichever machine works on it. */
const taskNameOf = (issue: number): string => `factory-${issue}`;

/** Any pull request that the issue's branch has had counts, so that no second one is ever opened. */
export async function pullOf(
  { session, repository }: GitHubReader,
  issue: number,
): Promise<Standing["pull"]> {
  const read = await listPulls(session, repository, remoteBranchOf({ name: taskNameOf(issue) }));
  const pulls = valueOf(`The pull requests of #${issue}`, read);
  return pulls.find(({ state }) => state === "open") ?? pulls[0] ?? null;
}

async function threadsToResolve(
  factoryPass: FactoryPass,
  talk: Conversation,
  feedback: Feedback,
): Promise<Thread[]> {
  const last = talk.corrections.at(-1);
  if (last?.head !== feedback.head) return [];
  const keys = talk.corrections.flatMap(({ addressed }) => addressed).filter((key) =>
    !talk.resolved.includes(key)
  );
  const threads = await resolvable(feedback.threads, keys, factoryPass.trust);
  const proof = { base: factoryPass.targetRules.base, earlier: last.from, required: last.required };
  return threads.length > 0 && await isClean(factoryPass.github, feedback.ci, proof) ? threads : [];
}

export async function look(factoryPass: FactoryPass, issue: Issue): Promise<IssueView | { ignored: string }> {
  const { github, trust } = factoryPass;
  const ignored = await whyIgnored(github, trust, issue, factoryPass.label);
  if (ignored) return { ignored };
  const [talk, pull] = await Promise.all([
    readTalk(github, trust, issue.number),
    pullOf(github, issue.number),
  ]);
  const feedback = pull?.state === "open"
    ? await readFeedback(github, trust, factoryPass.targetRules, pull)
    : null;
  const threads = feedback ? await threadsToResolve(factoryPass, talk, feedback) : [];
  const task = new Task(github.session, taskNameOf(issue.number));
  const move = nextMove({
    talk,
    pull,
    hasResolvable: threads.length > 0,
    objections: feedback?.objections.map(({ key }) => key) ?? [],
    task: task.exists
      ? {
        ended: task.state.ending !== null,
        parked: task.state.fromGitHub?.parked ?? false,
        taken: task.state.fromGitHub?.taken.map(({ key }) => key) ?? [],
      }
      : null,
  }, factoryPass.maxCorrections);
  return { issue, talk, pull, task, feedback, threads, move };
}
