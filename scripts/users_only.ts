// The hooks' table of what only the user may do. A hook cannot afford to load the commands that declare it.
import type { RouteMap } from "@stricli/core";
import { routes } from "../src/cli/routes/index.ts";
import { type Declared, SPECS } from "../src/cli/routes/spec.ts";
import type { Parsing } from "../src/cli/terminal/result.ts";
import type { UsersOnly } from "../src/guard/users_only.ts";

function ruleFor({ usersOnly, unless, usersOnlyArgs, flags }: Declared): UsersOnly {
  const all = Object.entries(flags).map(([name, flag]) => [name.toLowerCase(), flag] as const);
  const own = all.flatMap(([name, { usersOnly }]) => usersOnly ? [[name, usersOnly]] : []);
  const withValue = all.filter(([, { kind }]) => kind !== "boolean").map(([name]) => name);
  return {
    always: usersOnly,
    unless: unless?.toLowerCase(),
    flags: own.length > 0 ? Object.fromEntries(own) : undefined,
    args: usersOnlyArgs ? { what: usersOnlyArgs, flagsWithValue: withValue } : undefined,
  };
}

function rulesUnder(target: object, path: string[]): [string, UsersOnly][] {
  const spec = SPECS.get(target);
  if (spec) return [[path.join(" "), ruleFor(spec)]];
  const group = target as RouteMap<Parsing>;
  const usual = group.getDefaultCommand();
  return [
    ...usual ? rulesUnder(usual, path) : [],
    ...group.getAllEntries().flatMap(({ name, target }) => rulesUnder(target, [...path, name.original])),
  ];
}

export const usersOnlyTable = (): Record<string, UsersOnly> =>
  Object.fromEntries(rulesUnder(routes, []).filter(([, rule]) => Object.values(rule).some(Boolean)));
