// These need the package index, for the wheel's dependencies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inSession } from "./session.mjs";
import { tellStory } from "./story.mjs";
import { until } from "./workbench.mjs";

for (const programs of [["python3"], ["uv", "python3"]]) {
  test(`from a clean profile with no tfkeys, it installs its wheel with ${programs[0]}`, () =>
    inSession({ programs }, async (session) => {
      const workbench = await session.open("main.tf");
      await workbench.notification("Install it").getByRole("button", { name: "Install" }).click();
      await workbench.status("terraform-").waitFor({ timeout: 600_000 });
      assert.deepEqual(session.log().match(/(?<=\.whl with ).*/g), [`${session.bin}/${programs[0]}`]);
      await tellStory(workbench);

      await workbench.command("tfkeys: Restart Server");
      const fromStorage = /Starting tfkeys .*\/globalStorage\/tfkeys\.tfkeys\/server-/g;
      await until("the same copy to start again", () => session.log().match(fromStorage)?.length === 2);
    }));
}
