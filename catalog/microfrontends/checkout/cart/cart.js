// The import map leads to the storefront team's copy.
import { make, price, ShopElement } from 'shop-kit';

const changes = new EventTarget();
const items = () => JSON.parse(localStorage.getItem('shop-cart') ?? '[]');

function keep(list) {
  localStorage.setItem('shop-cart', JSON.stringify(list));
  changes.dispatchEvent(new Event('change'));
}

addEventListener('shop:add', ({ detail }) => keep([...items(), detail]));

class CartElement extends ShopElement {
  #render = () => this.render(items());

  connectedCallback() {
    changes.addEventListener('change', this.#render);
    this.#render();
  }

  disconnectedCallback() {
    changes.removeEventListener('change', this.#render);
  }

  attributeChangedCallback() {
    this.#render();
  }
}

class CartBadge extends CartElement {
  render(list) {
    this.show(make('a', { href: './cart' }, `Cart (${list.length})`));
  }
}

class CartSummary extends CartElement {
  static observedAttributes = ['free-delivery-from'];

  constructor() {
    super('.card { display: grid; gap: 0.5rem; }');
  }

  render(list) {
    const row = (...cells) => make('p', { className: 'row' }, ...cells);
    const total = list.reduce((sum, { amount }) => sum + amount, 0);
    const missing = Number(this.getAttribute('free-delivery-from')) - total;
    const delivery =
      missing > 0
        ? `Add ${price(missing)} for free delivery.`
        : 'Delivery is free.';
    const empty = make('button', { onclick: () => keep([]) }, 'Empty the cart');
    this.show(
      make('h2', {}, 'Your cart'),
      make(
        'section',
        { className: 'card' },
        ...list.map(it => row(it.name, make('span', {}, price(it.amount)))),
        row(make('b', {}, 'Total'), make('b', {}, price(total))),
        row(make('small', {}, delivery), list.length > 0 ? empty : ''),
      ),
    );
  }
}

customElements.define('cart-badge', CartBadge);
customElements.define('cart-summary', CartSummary);
