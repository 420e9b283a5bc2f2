import { assertAbsent, assertContains, assertExists, assertJson } from "../../gates/assertions.ts";
import type { Handler, Result } from "../terminal/result.ts";

/** The bare code on a line of its own, so that a gate can EXPECT it. */
const OK: Result = { data: { code: "OAH_CHECK_OK" }, lines: ["OAH_CHECK_OK"] };

export const exists: Handler<unknown> = ({ cwd }, _, paths) => {
  assertExists(cwd, paths);
  return OK;
};

export const contains: Handler<{ regex?: boolean }> = async ({ cwd }, { regex = false }, [path, text]) => {
  await assertContains(cwd, path!, text!, regex);
  return OK;
};

export const absent: Handler<{ regex?: boolean }> = async ({ cwd }, { regex = false }, [path, text]) => {
  await assertAbsent(cwd, path!, text, regex);
  return OK;
};

export const json: Handler<{ key?: string; equals?: string }> = ({ cwd }, { key, equals }, [path]) => {
  assertJson(cwd, path!, key, equals);
  return OK;
};
