import { make, price, ShopElement } from './kit.js';

const PRODUCTS = [
  { name: 'House blend', note: 'Cocoa and hazelnut, 250 g', amount: 9.5 },
  { name: 'Pour-over cone', note: 'Porcelain, for two cups', amount: 24 },
  { name: 'Hand grinder', note: 'Steel burrs, 30 settings', amount: 48 },
];

function area(name, ...whenEmpty) {
  const context = make('polyfea-context', {}, ...whenEmpty);
  context.setAttribute('name', name);
  return context;
}

class ShopFrame extends ShopElement {
  static observedAttributes = ['logo'];
  #logo = make('img', { alt: '', width: 36, height: 36 });

  constructor() {
    super(`
      header { padding: 0.75rem max(1.5rem, 50% - 28rem); border-bottom: 1px solid var(--line); background: var(--card); }
      header > a { color: inherit; font-size: 1.25rem; text-decoration: none; }
      main { display: grid; gap: 2rem; max-width: 56rem; margin: 0 auto; padding: 2rem 1.5rem; }
    `);
  }

  attributeChangedCallback(_name, _before, address) {
    this.#logo.src = address;
  }

  connectedCallback() {
    const home = make(
      'a',
      { href: './', className: 'row' },
      this.#logo,
      document.title,
    );
    this.show(
      make('header', { className: 'row' }, home, area('header')),
      make(
        'main',
        {},
        area('content', make('small', {}, 'Nothing to show here.')),
      ),
    );
  }
}

class ShopProducts extends ShopElement {
  constructor() {
    super(`
      section { display: grid; grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr)); gap: 1rem; }
      .row { margin-top: 1.5rem; }
    `);
  }

  connectedCallback() {
    const cards = PRODUCTS.map(product => {
      const add = make('button', { ariaLabel: `Add ${product.name}` }, 'Add');
      add.onclick = () =>
        dispatchEvent(new CustomEvent('shop:add', { detail: product }));
      return make(
        'article',
        { className: 'card' },
        make('h3', {}, product.name),
        make('small', {}, product.note),
        make('p', { className: 'row' }, price(product.amount), add),
      );
    });
    this.show(make('h2', {}, 'Products'), make('section', {}, ...cards));
  }
}

customElements.define('shop-frame', ShopFrame);
customElements.define('shop-products', ShopProducts);
