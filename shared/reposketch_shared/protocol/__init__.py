"""What the language server and the extension add to LSP. The TypeScript types are generated from it."""
