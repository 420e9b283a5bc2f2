import { buildCommand, buildRouteMap, type Command } from "@stricli/core";
import { type Flag, flag, toggle, type ValuesOf } from "../../platform/flags.ts";
import type { Handler, Parsing } from "../terminal/result.ts";

async function proposeTasks(this: Parsing, partial: string): Promise<string[]> {
  return (await this.openTasks?.() ?? []).filter((name) => name.startsWith(partial));
}

export const taskName = (brief: string) =>
  flag<string | undefined>({
    kind: "parsed",
    parse: String,
    optional: true,
    placeholder: "name",
    brief,
    proposeCompletions: proposeTasks,
  });

interface Spec<Flags> {
  brief: string;
  about?: string;
  /** Each positional argument with its help. `[name]` is optional; `name...` takes one or more, `[name...]` any number. */
  args?: Record<string, string>;
  flags: Flags;
  /** What it would do, if only the user may do that. A hook asks them when an agent runs it. */
  usersOnly?: string;
  /** The flag with which it is anybody's after all. */
  unless?: keyof Flags & string;
  /** The same as `usersOnly`, but only where it is given an argument. */
  usersOnlyArgs?: string;
  load(): Promise<Handler<ValuesOf<Flags>>>;
}

function positional(args: Record<string, string>) {
  const parameters = Object.entries(args).map(([name, brief]) => (
    {
      placeholder: name.replace(/[[\].]/g, ""),
      brief,
      parse: String,
      optional: name.startsWith("["),
      proposeCompletions: name === "[task]" ? proposeTasks : undefined,
    }
  ));
  return Object.keys(args)[0]?.includes("...")
    ? {
      kind: "array",
      parameter: { ...parameters[0], optional: false },
      minimum: parameters[0]!.optional ? 0 : 1,
    }
    : { kind: "tuple", parameters };
}

export type Declared = Omit<Spec<Record<string, Flag>>, "load">;

/** What each command was declared with. */
export const SPECS = new Map<object, Declared>();

export function command<Flags extends Record<string, Flag<unknown>>>(spec: Spec<Flags>): Command<Parsing> {
  const built = buildCommand<Record<string, unknown>, string[], Parsing>({
    docs: {
      brief: spec.brief,
      fullDescription: spec.about && `${spec.brief}\n\n${spec.about}`,
      customUsage: [
        [...Object.keys(spec.args ?? {}).map((name) => name.startsWith("[") ? name : `<${name}>`), "[flags]"]
          .join(" "),
      ],
    },
    // stricli wants each command's types spelt out; here they are derived from the flags instead.
    parameters: {
      flags: { ...spec.flags, json: toggle("Print one JSON object") },
      positional: positional(spec.args ?? {}),
    } as never,
    func(flags, ...args) {
      this.choose(spec.load, flags, args.filter((arg) => arg !== undefined));
    },
  });
  SPECS.set(built, spec);
  return built;
}

export const group = (brief: string, routes: Record<string, Command<Parsing>>) =>
  buildRouteMap({ docs: { brief }, routes });
