// What landing would judge a pull request's CI by, found without its commits, which this clone may not have.
import * as v from "valibot";
import { demandsOf, parsePolicy } from "../../policy/policy.ts";
import { readBranchRules, type RequiredCheck } from "../branch_rules.ts";
import type { CiQuestion } from "../ci.ts";
import { readPages, shaped } from "../client.ts";
import { type GitHubReader, valueOf } from "./reader.ts";

/** What pull requests go into. */
export interface TargetRules {
  base: string;
  /** The text of the base's policy. */
  policy: string | null;
  enforced(): Promise<RequiredCheck[]>;
}

/** The branch's rules are read once, and only if there is a pull request to judge. */
export function targetRulesOf(
  { session, repository }: GitHubReader,
  branch: string,
  base: string,
  policy: string | null,
): TargetRules {
  let checks: RequiredCheck[] | undefined;
  const enforced = async () =>
    checks ??= valueOf(`The rules of ${branch}`, await readBranchRules(session, repository, branch)).checks;
  return { base, policy, enforced };
}

const files = v.array(v.array(v.object({ filename: v.string(), previous_filename: v.nullish(v.string()) })));

async function requiredOf(
  { session, repository }: GitHubReader,
  text: string | null,
  number: number,
): Promise<string[]> {
  const policy = parsePolicy(text);
  if (Object.values(policy.mergePolicy).every(({ requiredChecks }) => requiredChecks.length === 0)) return [];
  const answer = await readPages(session, repository, `pulls/${number}/files?per_page=100`);
  const paths = valueOf(`The files of #${number}`, shaped(files, answer)).flat()
    .flatMap(({ filename, previous_filename }) => [filename, previous_filename ?? filename]);
  return demandsOf(policy, paths).requiredChecks;
}

export async function questionOf(
  github: GitHubReader,
  targetRules: TargetRules,
  number: number,
): Promise<CiQuestion> {
  const [required, enforced] = await Promise.all([
    requiredOf(github, targetRules.policy, number),
    targetRules.enforced(),
  ]);
  return { required, enforced, base: targetRules.base };
}
