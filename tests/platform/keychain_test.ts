// Each platform's keychain program is a stand-in here, which exits as that program is documented to.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readKey } from "../../src/platform/keychain.ts";
import { scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

const KEYCHAINS = {
  darwin: ["security", "exit 44", /^find-generic-password -s oah -a MY_KEY -w$/],
  linux: ["secret-tool", "exit 1", /^lookup service oah account MY_KEY$/],
  windows: ["powershell.exe", "exit 44", /^-NoProfile -NonInteractive -EncodedCommand \S+$/],
};

for (const [platform, [program, absent, args]] of Object.entries(KEYCHAINS)) {
  Deno.test(`on ${platform} a key comes from the environment, else the keychain, and a failure quotes nothing`, async () => {
    using folder = scratch();
    const signal = new AbortController().signal;
    const read = (env) =>
      readKey({ cwd: folder.path, platform, signal, env: { PATH: folder.path, ...env } }, "MY_KEY");
    const answers = (script) => {
      put(`${folder.path}/${program}`, `#!/bin/sh\nprintf %s "$*" >args\n${script}\n`, 0o755);
      return read({ MY_KEY: " " });
    };
    assert.deepEqual(await read(), { value: null, why: "no key" });
    assert.deepEqual(await answers('echo "$OAH_KEY_NAME-1"'), { value: "MY_KEY-1", from: "keychain" });
    assert.deepEqual(await read({ MY_KEY: "k2\n" }), { value: "k2", from: "environment" });
    assert.deepEqual(await read({ MY_KEY: "k2\nk3" }), { value: null, why: "malformed key" });
    assert.deepEqual(await answers(absent), { value: null, why: "no key" });
    assert.deepEqual(await answers("echo k3; echo k3 >&2; exit 1"), {
      value: null,
      why: "keychain unavailable",
    });
    const given = Deno.readTextFileSync(`${folder.path}/args`);
    assert.match(given, args);
    if (platform !== "windows") return;
    const script = Deno.readTextFileSync(new URL("../../templates/keychain.ps1", import.meta.url));
    assert.equal(Buffer.from(given.split(" ").at(-1), "base64").toString("utf16le"), script);
  });
}
