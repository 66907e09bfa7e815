// What the shop's microfrontends share, imported as `shop-kit`.

const COMMON = `
  :host { display: block; }
  a { color: var(--accent); font-weight: 600; }
  h2, h3, p { margin: 0; }
  h2 { margin-bottom: 1rem; }
  small { color: var(--muted); font-size: 0.9rem; }
  .card { padding: 1.25rem; border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
  .row { display: flex; align-items: center; justify-content: space-between; gap: 1rem; }
  button { padding: 0.45rem 1rem; border: 0; border-radius: 8px; background: var(--accent); color: var(--card); font: inherit; cursor: pointer; }
`;

export const price = amount =>
  amount.toLocaleString('en', { style: 'currency', currency: 'EUR' });

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Styles itself with a constructed sheet, which needs no nonce. */
export class ShopElement extends HTMLElement {
  constructor(css = '') {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(COMMON + css);
    this.attachShadow({ mode: 'open' }).adoptedStyleSheets = [sheet];
  }

  show(...children) {
    this.shadowRoot.replaceChildren(...children);
  }
}
