import { impactHere } from "../../impact/impact.ts";
import { KINDS } from "../../impact/query.ts";
import { DEFAULT_LIMIT, impactLines, mermaidLines } from "../../impact/show.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";

interface Flags {
  changedSince?: string;
  task?: string;
  kind?: string[];
  limit?: number;
  graph?: boolean;
}

export const impact: Handler<Flags> = async (terminal, flags, files) => {
  const { limit = DEFAULT_LIMIT, changedSince: since, task } = flags;
  const kinds = flags.kind?.flatMap((list) => list.split(","));
  const misuse = (message: string) => refuse("OAH_USAGE", message, { next: "oah impact --help" });
  if (!Number.isInteger(limit)) misuse("--limit takes a whole number.");
  if (kinds?.some((kind) => !KINDS.includes(kind as never))) misuse(`--kind takes ${KINDS.join(", ")}.`);
  if (task !== undefined && since !== undefined) {
    misuse("A task has its own base, so --task takes no --changed-since.");
  }
  const session = await openSession(terminal);
  const whole = task === undefined
    ? await impactHere(session, { files, since })
    : await (await import("../../impact/task.ts")).impactOfTask(session, task, files);
  const found = { ...whole, results: whole.results.filter(({ kind }) => kinds?.includes(kind) ?? true) };
  const mermaid = flags.graph ? mermaidLines(found, limit) : null;
  return {
    data: {
      ...found,
      results: found.results.slice(0, limit),
      total: found.results.length,
      ...(mermaid && { mermaid: mermaid.join("\n") }),
    },
    lines: mermaid ?? impactLines(found, limit),
  };
};
