// Reading GitHub so that an answer is whole, or is a refusal.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import type { Session } from "../../platform/repository.ts";
import {
  findGitHubRepository,
  type GitHubRepository,
  graphqlPages,
  type PagedAnswer,
  type Read,
  shaped,
} from "../client.ts";

export interface GitHubReader {
  session: Session;
  remote: string;
  repository: GitHubRepository;
}

export async function readerFor(session: Session, remote: string | null): Promise<GitHubReader> {
  const repository = remote === null ? null : await findGitHubRepository(session, remote);
  if (remote === null || !repository) {
    refuse("OAH_NOT_ON_GITHUB", remote ? `${remote} is not on GitHub.` : "This repository has no remote.");
  }
  return { session, remote, repository };
}

export function unreadable(what: string, why: string): never {
  refuse("OAH_FEEDBACK_UNREADABLE", `${what} could not be read from GitHub: ${why.replace(/\.$/, "")}.`);
}

export function valueOf<T>(what: string, read: Read<T>): T {
  return read.kind === "read" ? read.value : unreadable(what, read.why);
}

/** The fields by which `readAll` knows that it has everything. */
export const PAGE = "totalCount pageInfo { hasNextPage endCursor }";

/** Every node of the GraphQL connection at `path`. */
export async function readAll<S extends v.GenericSchema>(
  { session, repository }: GitHubReader,
  what: string,
  ask: { query: string; variables: Record<string, string | number>; path: string[]; node: S },
): Promise<v.InferOutput<S>[]> {
  return nodesIn(await graphqlPages(session, repository, ask.query, ask.variables), what, ask);
}

export function nodesIn<S extends v.GenericSchema>(
  answer: PagedAnswer,
  what: string,
  ask: { path: string[]; node: S },
): v.InferOutput<S>[] {
  const connectionIn = (page: unknown) =>
    ["data", ...ask.path].reduce((part, key) => (part as Record<string, unknown> | null)?.[key], page);
  const page = v.pipe(
    v.unknown(),
    v.transform(connectionIn),
    v.object({
      totalCount: v.number(),
      pageInfo: v.object({ hasNextPage: v.boolean() }),
      nodes: v.array(ask.node),
    }),
  );
  const pages = valueOf(what, shaped(v.array(page), answer));
  const [nodes, last] = [pages.flatMap(({ nodes }) => nodes), pages.at(-1)!];
  if (last.pageInfo.hasNextPage || nodes.length < last.totalCount) {
    unreadable(what, `it gave ${nodes.length} of ${last.totalCount}`);
  }
  return nodes;
}
