import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { Store } from "../../src/platform/store.ts";
import { exists, makeWorld } from "../support/world.ts";
import { fileOf, viewsOf } from "./views.ts";

function read(world, sql) {
  using db = new DatabaseSync(`${world.repo}/.git/oah/state.db`);
  return db.prepare(sql).all();
}
const formatOf = (world) => read(world, "PRAGMA user_version")[0].user_version;

Deno.test("a store of each format opens whole and takes new work, and the present format has its store", async () => {
  let present;
  for (let format = 1; format <= (present ?? 1); format++) {
    assert.ok(exists(fileOf(format, "db.gz")), "run tests/stored/make.ts");
    await using world = makeWorld({ remote: false });
    Deno.mkdirSync(`${world.repo}/.git/oah`);
    Deno.writeFileSync(
      `${world.repo}/.git/oah/state.db`,
      gunzipSync(Deno.readFileSync(fileOf(format, "db.gz"))),
    );
    const [events, then] = [
      read(world, "SELECT * FROM events"),
      JSON.parse(world.read(fileOf(format, "json"))),
    ];

    assert.equal(new Store(`${world.repo}/.git/oah`).verify(), events.length);
    // A later version may show more.
    assert.partialDeepStrictEqual(await viewsOf(world, Object.keys(then.tasks)), then);
    assert.equal(formatOf(world), format, "reading changes nothing");
    (await world.oah("log", "asking", "--message", "One more.")).ok();
    assert.deepEqual(read(world, "SELECT * FROM events").slice(0, -1), events);
    present = formatOf(world);
  }
  assert.ok(present >= 2);
});
