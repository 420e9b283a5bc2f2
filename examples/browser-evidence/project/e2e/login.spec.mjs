import { once } from "node:events";
import { expect, test } from "@playwright/test";
import { app } from "../app/server.mjs";

const [entrypoint, account] = ["/login", "ada"];
const annotation = [
  { type: "flow", description: "login" },
  { type: "entrypoint", description: entrypoint },
  { type: "account", description: account },
];

// The test starts its own server on a free port, so it cannot meet one that serves other files.
const server = app();
test.beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
test.afterAll(() => server.close());

test("signing in", { annotation }, async ({ page }) => {
  async function signIn(password) {
    await page.getByLabel("Name").fill(account);
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await page.goto(`http://127.0.0.1:${server.address().port}${entrypoint}`);

  await test.step("a wrong password is refused", async () => {
    await signIn("guess");
    await expect(page.getByRole("alert")).toHaveText("Wrong name or password.");
  });
  await test.step("the right one leads to the user's own page", async () => {
    await signIn("example");
    await expect(page.getByRole("heading")).toHaveText(`Welcome, ${account}`);
  });
});
