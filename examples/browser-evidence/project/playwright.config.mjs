import { env } from "node:process";

export default {
  testDir: "e2e",
  use: {
    screenshot: "on",
    // Without CHROMIUM, it is the browser from `npx playwright install chromium`.
    launchOptions: { executablePath: env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] },
  },
};
