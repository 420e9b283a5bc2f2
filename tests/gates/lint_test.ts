import assert from "node:assert/strict";
import { weakGates } from "../../src/gates/lint.ts";

const warnings = (command, expect = null) => weakGates([{ ref: "G1", check: { command, expect } }]).join();

Deno.test("a check that cannot fail, hides its status or names one machine is weak", () => {
  for (const command of ["true", "exit 0", "echo ok"]) {
    assert.match(warnings(command, "ok"), /^G1: .*cannot fail/);
  }
  for (const command of ["npm test || true", "npm test; exit 0", "npm test || echo failed"]) {
    assert.match(warnings(command), /discards the exit status/, command);
  }
  assert.match(warnings("npm test 2>&1 | tail -5"), /pipeline/);
  for (const command of ["sh /home/ada/check.sh", "node C:\\ada\\a.js"]) {
    assert.match(warnings(command), /one machine/);
  }
});

Deno.test("a check that can fail, and a manual gate, get no warning", () => {
  const sound = [
    "npm test",
    "echo Ada | sh hi.sh",
    "a | grep -q b",
    "a || { echo no; exit 1; }",
    "sh src/home/a.sh",
  ];
  for (const command of sound) assert.equal(warnings(command), "", command);
  assert.equal(warnings("npm test | tail -5", "0 failing"), "");
  assert.deepEqual(weakGates([{ ref: "G1", check: null }]), []);
});
