import type { Place } from "./shell.ts";

export type Kind = "test" | "lint" | "format" | "types" | "build";
export type Language =
  | "node"
  | "deno"
  | "python"
  | "go"
  | "rust"
  | "java"
  | "dotnet"
  | "php"
  | "ruby"
  | "other";

/** Shell text that the project runs somewhere. */
export interface Step extends Place {
  script: string;
  /** The file that it stands in. */
  source: string;
  /** What the project calls it. */
  name?: string;
  /** Why none of its checks can be a gate. */
  barred?: string;
  /** What its tests need that a worktree lacks. */
  testsNeed?: string;
}

/** Steps that run one after the other in one checkout. */
export interface Job {
  name: string;
  steps: Step[];
}

export const WHY = {
  publishes: "it deploys or publishes",
  mayPublish: "it has a goal or an option that may publish",
  uploads: "it uploads its results",
  secret: "it needs a secret",
  services: "it needs a service, such as a database",
  environment: "its job has a deployment environment",
  watches: "it watches or serves, and does not end",
  rewrites: "it rewrites files",
  nothing: "it runs nothing",
  network: "it needs the network",
  installs: "it installs packages",
  machine: "it changes the machine",
  container: "it needs a container",
  browser: "it needs a browser",
  toolchain: "it needs another toolchain or tool",
  unheeded: "the project lets it fail",
  unknown: "it depends on a value that only CI has",
  unread: "oah cannot tell what it runs",
  beside: "its job is for something else, such as docs, benchmarks or end-to-end tests",
  tooMany: "there are many gates already",
  notInCi: "CI does not run it",
} as const;
