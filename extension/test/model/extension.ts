// Provides a model to the editor, as Copilot does. Its replies come from the test's script, over loopback.
import { type ExtensionContext, LanguageModelTextPart, lm } from "vscode";

const MODEL = { id: "scripted", name: "Scripted model", family: "scripted", version: "1", capabilities: {} };

export function activate(context: ExtensionContext): void {
  const provider = lm.registerLanguageModelChatProvider("scripted", {
    provideLanguageModelChatInformation: () => [{ ...MODEL, maxInputTokens: 32_000, maxOutputTokens: 4_000 }],
    provideTokenCount: async (_, text) => JSON.stringify(text).length / 4,
    async provideLanguageModelChatResponse(_, messages, _options, progress, token) {
      const parts = messages.flatMap(({ content }) => content);
      const body = parts.map((part) => (part instanceof LanguageModelTextPart ? part.value : "")).join("\n");
      const stopping = new AbortController();
      token.onCancellationRequested(() => stopping.abort());
      const response = await fetch(process.env.SCRIPTED_MODEL ?? "", {
        method: "POST",
        body,
        signal: stopping.signal,
      });
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
        progress.report(new LanguageModelTextPart(piece.value));
      }
    },
  });
  context.subscriptions.push(provider);
}
