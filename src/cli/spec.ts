import { buildCommand, buildRouteMap, type Command, type CommandContext } from "@stricli/core";
import type { Handler } from "./result.ts";

/** Parsing only picks the handler; the caller runs it, so that every failure is rendered in one place. */
export interface Parsing extends CommandContext {
  choose(load: () => Promise<Handler<never>>, flags: object, args: string[]): void;
  /** Only while a shell asks for completions. */
  openTasks?(): Promise<string[]>;
}

type Flag<Value> = { brief: string; value?: Value };
type ValuesOf<Flags> = { [Name in keyof Flags]: Flags[Name] extends Flag<infer Value> ? Value : never };

/** stricli's list of flags leaves out their values' names, so each goes into its help line. */
function flag<Value>(
  parameter: { brief: string; placeholder?: string } & Record<string, unknown>,
): Flag<Value> {
  const { brief, placeholder, variadic } = parameter;
  return { ...parameter, brief: placeholder ? `<${placeholder}>${variadic ? "..." : ""} ${brief}` : brief };
}

async function proposeTasks(this: Parsing, partial: string): Promise<string[]> {
  return (await this.openTasks?.() ?? []).filter((name) => name.startsWith(partial));
}

function parseAmount(input: string): number {
  if (!(Number(input) > 0 && Number.isFinite(Number(input)))) throw new Error("expected a number above 0");
  return Number(input);
}

function parseWhole(input: string): number {
  if (!Number.isInteger(parseAmount(input))) throw new Error("expected a whole number");
  return Number(input);
}

export const toggle = (brief: string) =>
  flag<boolean | undefined>({ kind: "boolean", optional: true, withNegated: false, brief });
export const text = (placeholder: string, brief: string) =>
  flag<string | undefined>({ kind: "parsed", parse: String, optional: true, placeholder, brief });
export const taskName = (brief: string) =>
  flag<string | undefined>({
    kind: "parsed",
    parse: String,
    optional: true,
    placeholder: "name",
    brief,
    proposeCompletions: proposeTasks,
  });
export const amount = (placeholder: string, brief: string) =>
  flag<number | undefined>({ kind: "parsed", parse: parseAmount, optional: true, placeholder, brief });
export const whole = (placeholder: string, brief: string) =>
  flag<number | undefined>({ kind: "parsed", parse: parseWhole, optional: true, placeholder, brief });
export const many = (placeholder: string, brief: string) =>
  flag<string[] | undefined>({
    kind: "parsed",
    parse: String,
    optional: true,
    variadic: true,
    placeholder,
    brief,
  });
export const oneOf = <const Value extends string>(values: Value[], brief: string) =>
  flag<Value | undefined>({ kind: "enum", values, optional: true, brief });

interface Spec<Flags> {
  brief: string;
  about?: string;
  /** Each positional argument with its help. `[name]` is optional; `name...` takes one or more, `[name...]` any number. */
  args?: Record<string, string>;
  flags: Flags;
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

export function command<Flags extends Record<string, Flag<unknown>>>(spec: Spec<Flags>): Command<Parsing> {
  return buildCommand<Record<string, unknown>, string[], Parsing>({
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
}

export const group = (brief: string, routes: Record<string, Command<Parsing>>) =>
  buildRouteMap({ docs: { brief }, routes });
