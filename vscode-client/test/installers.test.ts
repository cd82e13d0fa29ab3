import assert from "node:assert/strict";
import { test } from "node:test";
import { findInstallers } from "../src/installers";
import { scratch, script } from "./scratch";

test("uv comes first, then the first Python that is suitable", async (t) => {
  const bin = scratch(t);
  const found = async () => (await findInstallers(bin)).map(({ program }) => program);
  script(bin, "python3", "exit 1");
  assert.deepEqual(await found(), []);
  const python = script(bin, "python3.12");
  script(bin, "python3.11");
  assert.deepEqual(await found(), [python]);
  const uv = script(bin, "uv");
  assert.deepEqual(await found(), [uv, python]);
});

test("an installer's failure carries what it printed", async (t) => {
  const bin = scratch(t);
  script(bin, "uv", "echo no route to the index >&2; exit 2");
  const [uv] = await findInstallers(bin);
  assert.ok(uv);
  await assert.rejects(uv.install("tfkeys.whl", `${bin}/venv`, t.signal), /no route to the index/);
});
