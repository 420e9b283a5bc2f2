// Small work is a typo or a version bump. The request says that it is one, and the diff has to bear that out.
import { splitNul } from "../platform/git.ts";
import { isWithin, RULE_PATHS, TASKS_FOLDER } from "../platform/paths.ts";
import { among } from "../platform/text.ts";
import { isTestPath } from "../proof/test_files.ts";
import type { CallContext } from "../task/call_context.ts";
import { manifestOf } from "../task/lock_files.ts";
import { isBlocking } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import { isDocument } from "./signs.ts";

const MAX_REQUEST = 200;
const MAX_FILES = 6;
/** Lines added and removed, in all files. */
const MAX_LINES = 30;
/** Lines of code that are replaced. */
const MAX_CODE_LINES = 5;

const TYPO = /\b(typos?|misspel\w+|spelling|spelt|spelled)\b|오타|오탈자|오자|맞춤법|철자|띄어쓰기/;
const BUMP = [
  /\b(bump|increment|increase|raise|update|set|change)\w* (\S+ ){0,3}version( number)?( (to|from|in|for|of)\b|\W*$)/,
  /\bversion bump\b/,
  /\b(bump|update|upgrade)\w* (\S+ ){0,4}to v?\d+\.\d+\.\d+/,
  /(버전|\d+\.\d+\.\d+)\S* ?(\S+ ){0,3}(올[려리림]|업데이트|업$|범프|갱신|상향|변경|바꿔|바꾸)/,
];
/** A request with one of these is about typos or versions as a feature, or about what follows from the change. */
const MORE_WORK = [
  /\b(add|implement|support|handle|detect|suggest|allow|accept|ignore|warn|refactor|rewrite|rename|migrate|drop)(s|ed|ing)?\b/,
  /\b(toleran\w+|checker|automat\w+|crash\w*|caus\w+|breaks?|breaking|when|whenever|if|so that|all|every\w*|across|minim\w+)\b/,
  /추가|구현|지원|기능|감지|검사기|제안|허용|자동|리팩[터토]|때문|[할을] 때|도록|전체|모든|전부|최소/,
];
const QUOTED = /"[^"]*"|`[^`]*`|“[^”]*”|‘[^’]*’|(?<![a-z])'[^']*'/g;
const JOINT = /\b(?:and|also|then|plus|but)\b|[;,&\n]|[.!?]\s|그리고|(?<=[가-힣])(?:고|면서|김에)\s/;
/** What may follow the small thing: another place, an issue, the changelog, or a courtesy. */
const ASIDE =
  /^\S*$|^(the|closes|fixes) \S+$|^(\S+ ){0,3}(changelog|release notes|lock ?file|변경 ?(이력|기록))\S*( \S+)?$/;

const namesSmallWork = (clause: string): boolean => [TYPO, ...BUMP].some((words) => words.test(clause));

/** Whether these words, in English or Korean, ask for a typo or a version bump and nothing more. */
export function isSmallRequest(request: string): boolean {
  if (request.length > MAX_REQUEST) return false;
  const text = request.normalize().toLowerCase().replace(QUOTED, "x").replace(/[^\S\n]+/g, " ");
  const clauses = text.split(JOINT).map((clause) => clause.trim());
  return clauses.some(namesSmallWork) && !MORE_WORK.some((words) => words.test(text)) &&
    clauses.every((clause) => namesSmallWork(clause) || ASIDE.test(clause));
}

/** The counts are not numbers for a binary file. */
interface FileCount {
  path: string;
  added: number;
  removed: number;
}

/** A few lines, which in code only take the place of as many others. A lock file follows its manifest, at any length. */
export function isSmallDiff(files: FileCount[]): boolean {
  if (files.length > MAX_FILES) return false;
  const paths = files.map(({ path }) => path);
  const followsManifest = (path: string) => paths.includes(path.replace(/[^/]*$/, manifestOf(path) ?? "/"));
  const written = files.filter(({ path }) => !followsManifest(path));
  const code = written.filter(({ path }) => !isDocument(path) && !isTestPath(path));
  const linesIn = (some: FileCount[]) => some.reduce((sum, { added, removed }) => sum + added + removed, 0);
  return linesIn(written) <= MAX_LINES && linesIn(code) <= 2 * MAX_CODE_LINES &&
    code.every(({ added, removed }) => added === removed) &&
    written.every(({ path, added, removed }) =>
      !RULE_PATHS.includes(path) && (!isTestPath(path) || removed <= added)
    );
}

/** The files that a reviewer is to judge, without oah's own. */
async function countsOf(task: Task, { tree, changed }: CallContext): Promise<FileCount[]> {
  const { baseForReview } = await import("../worktree/init_commit.ts");
  const base = await baseForReview(task, task.state.base, "HEAD");
  const listing = await task.git.run(["diff-tree", "-r", "-z", "--no-renames", "--numstat", base, tree]);
  const isChanged = among(changed);
  return splitNul(listing).map((entry) => {
    const [added, removed, ...path] = entry.split("\t");
    return { path: path.join("\t"), added: Number(added), removed: Number(removed) };
  }).filter(({ path }) => isChanged(path) && !isWithin(TASKS_FOLDER, path));
}

/** Work stops being small with the first sign of trouble: a correction, a serious finding, a panel or a bad answer. */
export async function looksSmall(task: Task, callContext: CallContext): Promise<boolean> {
  const { said, reviews, lastCall } = task.state;
  const { stage } = callContext;
  const isTroubled = stage === "correction" || reviews.pendingPanel || reviews.findings.some(isBlocking) ||
    lastCall?.failure?.kind === "answer";
  if (isTroubled || said.length === 0 || !said.every(isSmallRequest)) return false;
  return stage !== "review" || isSmallDiff(await countsOf(task, callContext));
}
