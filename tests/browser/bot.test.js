// The example bot, run as its first lines say.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setUp } from "./support/browser.js";
import { ROOT } from "./support/server.js";

const { server, seated } = setUp();

test("the bot joins by an invite link, rolls when asked, and says what is wrong with bad dice", async (t) => {
  const table = await server.table("Bots");
  const gm = await seated(table, "Gwen");
  const link = `${server.url}#join=${table.table}.${table.invite}`;
  const bot = spawn(process.execPath, [join(ROOT, "examples/bot.mjs"), link], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => bot.kill());
  const [greeting] = await Promise.race([once(bot.stdout, "data"), once(bot, "exit")]);
  assert.equal(String(greeting), "Seated at Bots.\n");
  await gm.say("Bot, roll 3d6 + 1");
  await gm.hears("Dicebot rolls: 3d6");
  await gm.say("bot roll 2d6r1");
  await gm.hears("rr1");
});
