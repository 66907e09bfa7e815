import { KATALOG_OPTIONS } from '../forms/options';
import type { Values } from '../options';
import { SOURCE_OPTIONS } from '../sources';
import { OUTPUT_OPTIONS, STAMP_OPTIONS } from '../stamp/options';

export const RENDER_OPTIONS = {
  ...STAMP_OPTIONS,
  ...OUTPUT_OPTIONS,
  ...KATALOG_OPTIONS,
  ...SOURCE_OPTIONS,
} as const;

export type RenderOptions = Values<typeof RENDER_OPTIONS>;
