// Answers the server's requests with the models that the editor provides.
import {
  type CancellationToken,
  type LanguageModelChat,
  LanguageModelChatMessage,
  LanguageModelError,
  lm,
} from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import { messageOf } from "../editor";
import type { Chat } from "../protocol";
import type { Server } from "../server";

const JUSTIFICATION = "RepoSketch sends your README and code to write the project.";

export function settingFor(model: LanguageModelChat): string {
  return `editor:${model.vendor}/${model.id}`;
}

export function registerEditorModels(server: Server): void {
  server.answer("reposketch/describeModel", async ({ model }) => {
    const found = await modelFor(model);
    return { name: found.name, contextTokens: found.maxInputTokens };
  });
  server.answer("reposketch/chat", async (chat, token) => {
    const model = await modelFor(chat.model);
    try {
      await stream(server, model, chat, token);
      return { wasCutOff: false };
    } catch (error) {
      // The API has no finish reason. Providers throw when a reply reaches their limit.
      if (/response too long|hit the length limit/i.test(messageOf(error))) return { wasCutOff: true };
      throw refusal(`${model.name} ${explained(error)}`);
    }
  });
}

async function stream(server: Server, model: LanguageModelChat, chat: Chat, token: CancellationToken) {
  const { User, Assistant } = LanguageModelChatMessage;
  const messages = chat.turns.map(({ role, content }) => (role === "assistant" ? Assistant : User)(content));
  const options = { justification: JUSTIFICATION, modelOptions: { temperature: chat.temperature } };
  const response = await model.sendRequest(messages, options, token);
  for await (const text of response.text) {
    if (token.isCancellationRequested) return;
    server.tell("reposketch/chatText", { id: chat.id, text });
  }
}

async function modelFor(setting: string): Promise<LanguageModelChat> {
  const vendor = /^editor:([^/]*)/.exec(setting)?.[1];
  const model = (await lm.selectChatModels({ vendor })).find((each) => settingFor(each) === setting);
  if (model) return model;
  throw refusal(
    `The editor does not provide ${setting} now: sign in to its provider, or choose another model.`,
  );
}

function explained(error: unknown): string {
  const code = error instanceof LanguageModelError ? error.code : "";
  if (code === "NoPermissions")
    return "may not be used by RepoSketch: allow it when asked, or choose another model.";
  if (code === "Blocked")
    return "is limiting requests: check your quota and try later, or choose another model.";
  return `gave no answer (${messageOf(error)}): try again, or choose another model.`;
}

function refusal(message: string): ResponseError {
  return new ResponseError(ErrorCodes.InternalError, message);
}
