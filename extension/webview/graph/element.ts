// Names only ever enter the page as text nodes.
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}
