import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test, type TestContext } from "node:test";
import type { Installer } from "../src/installers";
import { OwnCopy } from "../src/ownCopy";
import { scratch, script } from "./scratch";

function setUp(t: TestContext) {
  const top = scratch(t);
  const storage = `${top}/storage`;
  const copy = new OwnCopy(script(top, "tfkeys.whl"), storage);
  const log: string[] = [];
  const stop = new AbortController();
  const install = (...installers: Installer[]) => copy.install(installers, stop.signal, (line) => log.push(line));
  return { copy, log, stop, install, stored: () => fs.readdirSync(storage) };
}

function installer(afterwards = () => {}): Installer {
  return {
    program: "fake",
    install: (_wheel, environment) => Promise.resolve(script(environment, "bin/tfkeys")).then(afterwards),
  };
}

const offline = installer(() => {
  throw new Error("no network");
});

test("a copy is found only once its install is complete", async (t) => {
  const { copy, install } = setUp(t);
  assert.equal(await install(installer(() => assert.equal(copy.find(), undefined))), true);
  assert.match(copy.find() ?? "", /bin\/tfkeys$/);
});

test("a failed install is logged and leaves nothing", async (t) => {
  const { log, install, stored } = setUp(t);
  assert.equal(await install(offline), false);
  assert.ok(log.includes("no network"));
  assert.deepEqual(stored(), []);
});

test("the next installer is tried after a failure, unless the user cancelled", async (t) => {
  const { stop, install } = setUp(t);
  assert.equal(await install(offline, installer()), true);
  stop.abort();
  assert.equal(await install(offline, installer()), false);
});

test("a new wheel with the same version replaces the old copy", async (t) => {
  const { copy, install, stored } = setUp(t);
  await install(installer());
  fs.appendFileSync(copy.wheel, "changed");
  assert.equal(copy.find(), undefined);
  await install(installer());
  assert.ok(copy.find());
  assert.equal(stored().length, 1);
});
