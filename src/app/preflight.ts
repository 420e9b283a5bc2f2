import { isShared } from "../leases/holding.ts";
import { allLeases, describeLease, isLive, rivalsOf } from "../leases/lease.ts";
import { TeamBoard } from "../leases/shared/team_board.ts";
import { boardOf, conflictOn } from "../leases/shared_paths.ts";
import { refuseMissing } from "../loop/facts.ts";
import { readConfig } from "../platform/config.ts";
import { checked, insist } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { bothOutputs, captureProgram } from "../platform/process.ts";
import { findProgram } from "../platform/programs.ts";
import { fetchDefault, findTarget, type Target, targetName, targetRef } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { commandLine } from "../platform/shell_words.ts";
import { readStatus } from "../platform/snapshot.ts";
import { capped, count, lastLines } from "../platform/text.ts";
import { intentProblem, readPacket } from "../task/intent.ts";
import { coveredBy, parseScope } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { fetchTip } from "../worktree/target.ts";

interface Observation {
  level: "abort" | "warning" | "unproven";
  text: string;
}

interface Preflight {
  verdict: "PROCEED" | "PROCEED_WITH_WARNINGS" | "ABORT";
  observations: Observation[];
}

const abort = (text: string): Observation => ({ level: "abort", text });
const warn = (text: string): Observation => ({ level: "warning", text });
const unproven = (text: string): Observation => ({ level: "unproven", text });

async function upstream(
  { git }: Session,
  target: Target,
  scope: string[],
  fetch: (() => Promise<string>) | null,
): Promise<Observation[]> {
  const name = targetName(target);
  const seen = target.remote ? [] : [warn("There is no remote.")];
  if (target.remote && !fetch) {
    seen.push(unproven(`${name} was not fetched, so it may have moved.`));
  }
  const fetched = await checked(fetch ?? (() => git.commitOf(targetRef(target))));
  if (fetched.problem) return [abort(fetched.problem.message)];
  const shared = fetched.value && await git.ask(["merge-base", "HEAD", fetched.value]);
  if (!fetched.value || shared === fetched.value) return seen;
  if (!shared) return [abort(`HEAD shares no history with ${name}.`)];
  const behind = Number(await git.run(["rev-list", "--count", `${shared}..${fetched.value}`]));
  const inScope = (await git.pathsBetween(shared, fetched.value)).filter(coveredBy(scope));
  seen.push(abort(`This branch is ${count(behind, "commit")} behind ${name}.`));
  return inScope.length > 0 ? [...seen, warn(`${name} has changed ${capped(inScope, 6).join(", ")}.`)] : seen;
}

/** How a project's own check went wrong, or null if it passed. */
async function checkProblem(session: Session, argv: string[], seconds: number): Promise<string | null> {
  const [name = "", ...args] = argv;
  const { cwd, env } = session.git;
  const program = findProgram(name, { ...session, cwd });
  if (!program) return "was not found.";
  const totalMs = seconds * 1000;
  const result = await captureProgram(session, { argv: [program, ...args], cwd, env, totalMs });
  if (result.ok) return null;
  const how = result.ended === "exited"
    ? `exited with ${result.code}`
    : result.ended === "timeout"
    ? "timed out"
    : "could not be started";
  const said = lastLines(bothOutputs(result), 3).join(" ");
  return said ? `${how}: ${said}` : `${how}.`;
}

async function projectChecks(session: Session, checks: string[][], seconds: number): Promise<Observation[]> {
  const seen: Observation[] = [];
  for (const argv of checks) {
    const problem = await checkProblem(session, argv, seconds);
    if (problem) seen.push(abort(`The preflight check \`${commandLine(argv)}\` ${problem}`));
  }
  return seen;
}

async function otherClones(session: Session, task: Task | null, scope: string[]): Promise<Observation[]> {
  const shared = task ? isShared(task.state) : readConfig(session.git).leases.shared;
  if (!shared || session.offline) {
    return [unproven("Work in other clones of this repository is not known here.")];
  }
  const { problem } = await checked(async () =>
    insist(await conflictOn(task ? boardOf(session, task.state) : await TeamBoard.of(session), scope))
  );
  return problem ? [abort(problem.message)] : [];
}

/** Whether it is safe to start on these paths. It changes nothing but the remote-tracking branch. */
export async function preflight(
  from: Session,
  named: Task | null,
  order: { touch: string[]; offline?: boolean },
): Promise<Preflight> {
  // What an ended task held, and where, says nothing about work that starts now.
  const task = named?.state.ending ? null : named;
  if (task && !exists(`${task.state.worktree}/.git`)) refuseMissing(task);
  const session = task ? { ...from, git: task.git } : from;
  const settings = (task?.settings ?? readConfig(session.git)).preflight;
  const packet = task && await readPacket(task);
  const touched = parseScope(order.touch);
  const scope =
    [touched, task?.state.scope ?? [], packet?.value?.scope ?? []].find((each) => each.length > 0) ?? [];
  const target = task?.state.target ?? await findTarget(session.git, settings, order.offline);
  const fetch = async () =>
    task ? await fetchTip(task) : (await fetchDefault(session.git, target, settings)).tip;
  const { head, dirty } = await readStatus(session.git);
  const now = Date.now();
  const unaccepted = task && packet?.value && intentProblem(task.state, packet.value);
  const observations = [
    ...head === null
      ? [abort("This repository has no commit yet.")]
      : await upstream(session, target, scope, order.offline ? null : fetch),
    ...rivalsOf(task?.name ?? "", scope, allLeases(session)).map((lease) =>
      (isLive(lease, now) ? abort : warn)(`${describeLease(lease, now)}.`)
    ),
    ...packet?.problem && packet.problem.code !== "OAH_PACKET_MISSING" ? [abort(packet.problem.message)] : [],
    ...unaccepted ? [warn(unaccepted.message)] : [],
    ...dirty.length > 0 ? [warn(`Not committed: ${capped(dirty, 6).join(", ")}.`)] : [],
    ...scope.length === 0 ? [warn("No paths were named, so no lease was compared. Add --touch PATH.")] : [],
    ...await projectChecks(session, settings.checks, settings.check_timeout),
    ...await otherClones(from, task, scope),
  ];
  const has = (level: Observation["level"]) => observations.some((each) => each.level === level);
  return {
    verdict: has("abort") ? "ABORT" : has("warning") ? "PROCEED_WITH_WARNINGS" : "PROCEED",
    observations,
  };
}
