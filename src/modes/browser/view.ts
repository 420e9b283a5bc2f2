import { count } from "../../platform/text.ts";
import type { Verified } from "./verify.ts";

export function flowLine({ name, lack, flow }: Verified): string {
  if (lack !== null || !flow) return `not verified  ${name}: ${lack}`;
  return `verified  ${name}: from ${flow.entrypoint}${flow.account === null ? "" : ` as ${flow.account}`}, ${
    count(flow.assertions.length, "assertion")
  }, ${count(flow.artifacts.length, "artifact")}`;
}

export function flowData({ name, lack, flow }: Verified) {
  const { entrypoint = null, account = null, assertions = [], artifacts = [] } = flow ?? {};
  const hashes = artifacts.map(({ name, sha256 }) => ({ name, sha256 }));
  return { name, verified: lack === null, why: lack, entrypoint, account, assertions, artifacts: hashes };
}
