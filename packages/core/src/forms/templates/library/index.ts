import type { BuiltIn } from './arguments';
import { CHOICE_NOTES } from './choices';
import { GO_BUILT_INS } from './go';
import { KUBERNETES_NOTES } from './kubernetes';
import { NUMBER_NOTES } from './numbers';
import { STRING_NOTES } from './strings';

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map(
  [
    ...GO_BUILT_INS,
    ...CHOICE_NOTES,
    ...KUBERNETES_NOTES,
    ...STRING_NOTES,
    ...NUMBER_NOTES,
  ].map(entry => [entry.usage.split(' ')[0], entry]),
);
