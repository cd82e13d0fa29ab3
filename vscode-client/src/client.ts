// The language client, wired to the log and the settings that workspace trust allows.
import * as readline from "node:readline";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { SELECTOR } from "./documents";
import { linkToRulePage } from "./rulePages";
import { saveEditedFiles } from "./saving";
import { serverSettings } from "./settings";

export function createClient(program: string, cwd: string, log: vscode.LogOutputChannel): LanguageClient {
  // The server's log is on stderr, every line of which would be labelled an error.
  const toLog = (input: NodeJS.ReadableStream) => {
    readline.createInterface({ input }).on("line", (line) => log.info(line));
  };
  const client = new LanguageClient(
    "tfkeys",
    "tfkeys",
    { command: program, args: ["serve"], options: { cwd } },
    {
      documentSelector: SELECTOR,
      outputChannel: log,
      stdioOptions: { stdout: toLog, stderr: toLog },
      initializationOptions: settings,
      middleware: {
        handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(linkToRulePage)),
        workspace: {
          configuration: ({ items }) => items.map(({ section }) => (section === "tfkeys" ? settings() : null)),
        },
      },
    },
  );
  client.registerFeature({
    fillClientCapabilities: (capabilities) => {
      capabilities.experimental = { tfkeysSaveFiles: true };
      // VS Code would confirm a rename in a preview that omits the reason, and in which half of it can be ticked.
      // Without this capability, the server asks a question instead.
      delete capabilities.workspace?.workspaceEdit?.changeAnnotationSupport;
    },
    initialize: () => undefined,
    getState: () => ({ kind: "static" }),
    clear: () => undefined,
  });
  saveEditedFiles(client);
  return client;
}

export function sendSettings(client: LanguageClient): Promise<void> {
  return client.sendNotification(DidChangeConfigurationNotification.type, { settings: { tfkeys: settings() } });
}

function settings(): Record<string, unknown> {
  const trusted = vscode.workspace.isTrusted;
  // The last two describe the editor, and no settings file can change them.
  return { ...serverSettings(vscode.workspace.getConfiguration("tfkeys"), trusted), trusted, diagnosticsInHover: true };
}
