import { messageAt } from '../../extensions/providerApi';

/** Go quotes an address as it was typed, so there it can hold spaces. */
const ADDRESS = /"[a-z]{1,20}:\/\/(?:[^"\\]|\\.)*"?|[a-z]{0,20}:\/\/\S*/gi;
const MAX_INPUT_LENGTH = 4000;

/** A tenant's or Flagger's text, cut short and without addresses, of which any part can be a secret. */
export function safeText(text: string, length: number): string {
  const plain = text.slice(0, MAX_INPUT_LENGTH).replace(ADDRESS, '[address]');
  const characters = [...(messageAt({ plain }, 'plain') ?? '')];
  return characters.length > length
    ? `${characters.slice(0, length - 1).join('')}…`
    : characters.join('');
}
