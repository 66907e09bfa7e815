import { tryParseJson } from '@capstan-gitops/core';
import { notKubernetes } from './api';
import { ReadFailure } from './failures';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
/** The nesting inside the array of items: the list, and the array. */
const ITEMS_DEPTH = 2;
const ITEMS_KEY = /[{,]\s*"items"\s*:\s*\[$/;
const SEPARATOR = /^[\s,]*$/;

/**
 * Cuts a list's JSON into its items as the bytes arrive. Parsing a whole page
 * would stall the event loop, and its objects would live long enough to be
 * moved to the old generation, where they raise the peak of the heap.
 */
export class ListSplitter {
  private depth = 0;
  private inString = false;
  private escaped = false;
  private inItems = false;
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  private envelopeText = '';

  /** `maxBytes` limits each item, and the rest of the list. */
  constructor(private readonly maxBytes: number) {}

  /** The items that a chunk completes, each parsed when it is asked for. */
  *push(chunk: Buffer): Generator<unknown> {
    let start = 0;
    for (let at = this.scan(chunk, 0); at >= 0; at = this.scan(chunk, at + 1)) {
      const opensItem = this.inItems && this.depth > ITEMS_DEPTH;
      const closesItems = this.inItems && this.depth < ITEMS_DEPTH;
      const end = opensItem || closesItems ? at : at + 1;
      this.hold(chunk.subarray(start, end));
      start = end;
      const text = this.take();

      if (!this.inItems) {
        this.envelopeText += text;
        this.inItems = this.depth === ITEMS_DEPTH && ITEMS_KEY.test(text);
      } else if (opensItem || closesItems) {
        if (!SEPARATOR.test(text)) throw notKubernetes('a list');
        this.inItems = opensItem;
      } else {
        const item = tryParseJson(text);
        if (item === undefined) throw notKubernetes('a list');
        yield item;
      }
    }
    this.hold(chunk.subarray(start));
  }

  /** The list with no items in it, or `undefined` if it was not whole JSON. */
  end(): unknown {
    return this.inItems
      ? undefined
      : tryParseJson(this.envelopeText + this.take());
  }

  /** Finds the next bracket or brace that enters or leaves `ITEMS_DEPTH`, or gives -1. */
  private scan(chunk: Buffer, from: number): number {
    let { depth, inString } = this;
    let at = this.escaped ? from + 1 : from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) inString = !inString;
      else if (inString) at += byte === BACKSLASH ? 1 : 0;
      else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        if (++depth <= ITEMS_DEPTH + 1 && depth >= ITEMS_DEPTH) break;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (--depth <= ITEMS_DEPTH && depth >= ITEMS_DEPTH - 1) break;
      }
    }
    this.depth = depth;
    this.inString = inString;
    this.escaped = at > chunk.length;
    return at < chunk.length ? at : -1;
  }

  private hold(part: Buffer): void {
    this.pending.push(part);
    this.pendingBytes += part.length;
    if (this.envelopeText.length + this.pendingBytes > this.maxBytes) {
      throw new ReadFailure(
        'too-large',
        `An object in the server's list is larger than ${this.maxBytes} bytes`,
      );
    }
  }

  private take(): string {
    const { pending } = this;
    this.pending = [];
    this.pendingBytes = 0;
    return (
      pending.length === 1 ? pending[0] : Buffer.concat(pending)
    ).toString();
  }
}
