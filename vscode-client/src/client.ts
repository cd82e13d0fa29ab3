// The language client, wired to the log and the settings that workspace trust allows.
import * as readline from "node:readline";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { SELECTOR } from "./documents";
import { serverSettings } from "./settings";

export function createClient(program: string, cwd: string, log: vscode.LogOutputChannel): LanguageClient {
  // The server's log is on stderr, every line of which would be labelled an error.
  const toLog = (input: NodeJS.ReadableStream) => {
    readline.createInterface({ input }).on("line", (line) => log.info(line));
  };
  return new LanguageClient(
    "tfkeys",
    "tfkeys",
    { command: program, args: ["serve"], options: { cwd } },
    {
      documentSelector: SELECTOR,
      outputChannel: log,
      stdioOptions: { stdout: toLog, stderr: toLog },
      initializationOptions: settings,
      middleware: {
        provideCodeActions: async (document, range, context, token, next) =>
          (await next(document, range, context, token))?.map(madeVisible),
        workspace: {
          configuration: ({ items }) => items.map(({ section }) => (section === "tfkeys" ? settings() : null)),
        },
      },
    },
  );
}

/** VS Code leaves a disabled action out of the Quick Fix menu. So it stays enabled, and choosing it gives the reason. */
function madeVisible(action: vscode.CodeAction | vscode.Command): vscode.CodeAction | vscode.Command {
  if (!("disabled" in action) || !action.disabled) {
    return action;
  }
  const { title, kind, diagnostics, disabled } = action;
  const message = title.includes(disabled.reason) ? title : `${title}. ${disabled.reason}.`;
  const command = { title, command: "tfkeys.showReason", arguments: [message] };
  return Object.assign(new vscode.CodeAction(title, kind), { diagnostics, command });
}

export function sendSettings(client: LanguageClient): Promise<void> {
  return client.sendNotification(DidChangeConfigurationNotification.type, { settings: { tfkeys: settings() } });
}

function settings(): Record<string, unknown> {
  const trusted = vscode.workspace.isTrusted;
  // The last two describe the editor, and no settings file can change them.
  return { ...serverSettings(vscode.workspace.getConfiguration("tfkeys"), trusted), trusted, diagnosticsInHover: true };
}
