import { Compressor } from './Compressor';

/** Turns values into the texts that are stored, and back. */
export interface Codec<T> {
  encode(value: T): string;
  decode(text: string): T;
}

export const verbatim: Codec<string> = { encode: it => it, decode: it => it };

export function compressedJson<T>(): Codec<T> {
  const compressor = new Compressor();
  return {
    encode: value => compressor.compress(JSON.stringify(value)),
    decode: text => JSON.parse(compressor.decompress(text)),
  };
}
