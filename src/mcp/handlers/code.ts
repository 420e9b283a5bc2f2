import { impactHere } from "../../impact/impact.ts";
import { DEFAULT_LIMIT, impactLines } from "../../impact/show.ts";
import * as symbols from "../../impact/symbols.ts";
import { confine } from "../../platform/confine.ts";
import { capped, count } from "../../platform/text.ts";
import type { ToolHandler } from "../calls/tool.ts";

export const impact: ToolHandler<{ paths?: string[]; since?: string; limit?: number }> = async (
  call,
  { paths = [], since, limit = DEFAULT_LIMIT },
) => ({ lines: impactLines(await impactHere(call, { files: paths, since }), limit) });

export const outline: ToolHandler<{ path: string }> = async (call, { path }) => {
  const definitions = await symbols.outline(call.root, confine(call, path).name);
  const lines = definitions.map(({ line, depth, kind, name }) =>
    `${line} ${"  ".repeat(depth)}${kind} ${name}`
  );
  return { lines: lines.length > 0 ? capped(lines, 600) : [`${path} defines nothing.`] };
};

export const references: ToolHandler<{ name: string; path?: string }> = async (call, { name, path }) => {
  const { found, unsearched } = await symbols.references(call, name, path);
  const lines = found.map(({ path, line, text, defines }) =>
    `${path}:${line}${defines ? " [definition]" : ""} ${text}`
  );
  return {
    lines: [
      ...(lines.length > 0 ? capped(lines, 120) : [`No code uses ${name}.`]),
      ...(unsearched > 0
        ? [`${count(unsearched, "more file")} may hold it; narrow the search with path.`]
        : []),
    ],
  };
};
