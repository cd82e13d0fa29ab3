// What a person sees and does in the VS Code window.
import { setTimeout as pause } from "node:timers/promises";

export const PATIENCE = 180_000;

/** Resolves to the first true value of `condition`. */
export async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(100)) {
    const value = await condition();
    if (value) {
      return value;
    }
  }
  throw new Error(`timed out waiting for ${what}`);
}

/** One short wait, for an action that is tried again if the window was not ready for it. */
export function appears(locator) {
  return locator.waitFor({ timeout: 10_000 }).then(() => true, () => false);
}

export class Workbench {
  constructor(page) {
    this.page = page;
    this.editor = page.locator(".editor-instance .monaco-editor").first();
  }

  squiggle(severity = "error") {
    return this.editor.locator(`.squiggly-${severity}`).first();
  }

  status(text) {
    return this.page.locator('[id="tfkeys.tfkeys.status"]', { hasText: text });
  }

  /** The status bar's count of problems, such as "Errors: 1". */
  problems(text) {
    return this.page.locator(`[id="status.problems"][aria-label*="${text}"]`);
  }

  notification(text) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  lineNumber(number) {
    return this.editor.locator(".line-numbers").getByText(String(number), { exact: true });
  }

  suggestion(text) {
    return this.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: text });
  }

  async goToEndOfLine(number) {
    const { x, y, height } = await this.lineNumber(number).boundingBox();
    await this.page.mouse.click(x + 700, y + height / 2);
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${number},` }).waitFor();
  }

  /** Renames what is written `fromEnd` characters before the end of a line. */
  async rename(line, fromEnd, name) {
    await this.goToEndOfLine(line);
    for (let step = 0; step < fromEnd; step++) {
      await this.page.keyboard.press("ArrowLeft");
    }
    await this.page.keyboard.press("F2");
    await this.page.locator(".rename-box input:focus").fill(name);
    await this.page.keyboard.press("Enter");
  }

  /** The visible text, with each run of spaces as one. */
  async text() {
    return (await this.editor.locator(".view-lines").innerText()).replace(/[ \u00a0]+/g, " ");
  }

  /** A point on the first word of the squiggle, which is drawn under the text and takes no clicks itself. */
  async squigglePoint(severity) {
    const box = await until("the squiggle", () => this.squiggle(severity).boundingBox());
    return [box.x + 12, box.y + box.height / 2];
  }

  async hover() {
    // The diagnostic appears first. Only the server's own answer has the command.
    const hover = this.editor.locator(".monaco-hover:visible", { hasText: /terraform\sapply/ });
    await until("the hover", async () => {
      await this.page.mouse.move(0, 0);
      await this.page.mouse.move(...(await this.squigglePoint()), { steps: 3 });
      return appears(hover);
    });
    return hover;
  }

  /** Opens the menu of fixes. An overlay takes its clicks, so choose with the keyboard. */
  async quickFixes(severity) {
    await this.page.mouse.click(...(await this.squigglePoint(severity)));
    // Moving the cursor starts a request of its own, which would close a menu opened before it.
    await this.editor.locator("[class*=codicon-light][class*=bulb], [class*=gutter-lightbulb]").first().waitFor();
    const menu = this.page.locator(".action-widget").first();
    await until("the menu of fixes", async () => {
      await this.page.keyboard.press("Control+.");
      return appears(menu.locator(".monaco-list-row.focused"));
    });
    return menu;
  }

  async chooseFix(title, severity) {
    const focused = (await this.quickFixes(severity)).locator(".monaco-list-row.focused");
    await until(`the fix "${title}"`, async () => {
      const isChosen = (await focused.innerText()).includes(title);
      await this.page.keyboard.press(isChosen ? "Enter" : "ArrowDown");
      return isChosen;
    });
  }

  async command(title) {
    const input = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first();
    // The palette closes if anything takes the focus while the window is still starting.
    await until(`the command "${title}"`, async () => {
      // F1 does nothing while a palette from the last try is still open.
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      const briefly = { timeout: 20_000 };
      return input.fill(`>${title}`, briefly).then(() => row.click(briefly)).then(() => true, () => false);
    });
  }
}
